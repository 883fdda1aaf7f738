package espressogym.device.link

/*
 * A patch is a top-level function that the linker wires into framework methods, named as
 * "package.Class.method". Its parameters pick, in order and by type, from the receiver and the
 * arguments, so one patch fits every overload and API level that has them. A target that
 * only some API levels have ends in "?".
 */

/** Runs instead of the targets. */
@Retention(AnnotationRetention.BINARY)
annotation class Replaces(
    vararg val value: String,
)

/** The name under which a replaced method can still be called. */
fun originalOf(method: String) = "original\$$method"

/** Runs when a target is entered. */
@Retention(AnnotationRetention.BINARY)
annotation class Before(
    vararg val value: String,
)

/** Runs when a target returns. */
@Retention(AnnotationRetention.BINARY)
annotation class After(
    vararg val value: String,
)

/** Sends the calls that app and framework code make to these JDK methods here. It takes every argument. */
@Retention(AnnotationRetention.BINARY)
annotation class Redirects(
    vararg val value: String,
)
