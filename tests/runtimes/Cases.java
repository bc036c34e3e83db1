// SPDX-License-Identifier: GPL-2.0-only
// Cases CASE: crashes in ./addon.so, and leaves Java's own view of that stack in wanted.PID.
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Arrays;

public class Cases {
	static native int readField(int nr);
	static native int readInThread(int nr);
	static native int callBack();

	static int noteStack() {
		StackTraceElement[] stack = new Throwable().getStackTrace();

		try (PrintWriter to = new PrintWriter("wanted." + new File("/proc/self").getCanonicalFile().getName())) {
			for (int i = 1; i < stack.length; i++)
				to.println(stack[i].getClassName() + "." + stack[i].getMethodName());
		} catch (IOException error) {
			error.printStackTrace();
		}
		return 0;
	}

	static int crash(int nr) {
		return readField(nr == 0 ? noteStack() : nr);
	}

	static int onItem(int nr) {
		return crash(nr) + 1;
	}

	static class Store {
		Store() {
			Arrays.asList(1).forEach(item -> callBack());
		}
	}

	static int deep(int left) {
		return left == 0 ? crash(0) : deep(left - 1) + 1;
	}

	static void repeat(int times) {
		for (int nr = times; nr >= 0; nr--)
			onItem(nr);
	}

	// It has no branch that the JIT has not seen taken, and so stays compiled to the end.
	static void hot() {
		for (int nr = 300000; nr >= 0; nr--)
			readField(nr);
	}

	public static void main(String[] args) {
		System.load(new File("addon.so").getAbsolutePath());
		if (args[0].equals("callback"))
			new Store();
		else if (args[0].equals("thread"))
			new Thread(() -> crash(0)).start();
		else if (args[0].equals("foreign_thread"))
			readInThread(0);
		else if (args[0].equals("deep"))
			deep(2000);
		else if (args[0].equals("hot"))
			hot();
		else
			repeat(0);
	}
}
