package espressogym;

/** Marks where a UI test's task starts and what proves it done. Every method does nothing. */
public final class Trainer {
  private Trainer() {}

  /** Ends the setup. The UI actions that follow are the agent's job. */
  public static void start() {}

  /** Names the assertions that follow. The last checkpoint of a test is its terminal. */
  public static void checkpoint(String id) {}

  /** Names the assertions that follow, which must hold throughout the episode. */
  public static void invariant(String id) {}
}
