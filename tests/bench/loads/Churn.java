// Run from source, so that the JVM first compiles it. Then it fills and drops maps on a few threads.
import java.util.HashMap;
import java.util.stream.IntStream;

public class Churn {
    static int fill(int seed) {
        var map = new HashMap<String, int[]>();
        for (int nr = 0; nr < 300000; nr++)
            map.put("key " + (nr * 31 + seed), new int[nr % 16]);
        return map.size();
    }

    public static void main(String[] args) {
        System.out.println(IntStream.range(0, 16).parallel().map(Churn::fill).sum());
    }
}
