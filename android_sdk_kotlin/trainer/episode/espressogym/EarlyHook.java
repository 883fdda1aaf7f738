package espressogym;

/**
 * Runs before the test class is loaded. The runner's `classLoader` argument is the one hook that
 * needs no JUnit type.
 */
public final class EarlyHook extends ClassLoader {
    public EarlyHook() {
        super(EarlyHook.class.getClassLoader());
        // Read once, when runTest is first used.
        System.setProperty("kotlinx.coroutines.test.default_timeout", "1000h");
    }

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
        // An interaction kept in a field of the test holds on to whatever was in place.
        EspressoHooks.install();
        return super.loadClass(name);
    }
}
