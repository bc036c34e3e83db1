// SPDX-License-Identifier: GPL-2.0-only
// ThroughJna CASE: two bugs that both crash in ./addon.so by way of JNA.
import com.sun.jna.Library;
import com.sun.jna.Native;
import java.io.File;

public class ThroughJna {
	interface Addon extends Library {
		int read_field(int nr);
	}

	static final Addon addon = Native.load(new File("addon.so").getAbsolutePath(), Addon.class);

	static int one() {
		return addon.read_field(0);
	}

	static int other() {
		return addon.read_field(0);
	}

	public static void main(String[] args) {
		System.exit(args[0].equals("one") ? one() : other());
	}
}
