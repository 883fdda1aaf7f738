package espressogym.device.process

import android.app.IInstrumentationWatcher
import android.content.ComponentName
import android.os.Bundle
import java.util.concurrent.CompletableFuture

private const val TEST_FAILED = -2

/** One run of `am instrument`. */
class InstrumentationRun(
    val component: ComponentName,
    val arguments: Bundle,
    val hasWindowAnimations: Boolean,
    private val onStatus: (Int, Bundle) -> Unit,
) {
    class Result(
        val code: Int,
        val values: Bundle,
    )

    private val extraValues = Bundle()
    private val outcome = CompletableFuture<Result>()

    /** Completes once the process is gone, so that the caller may at once touch its files. */
    val result = CompletableFuture<Result>()

    val watcher =
        object : IInstrumentationWatcher.Default() {
            override fun instrumentationStatus(
                name: ComponentName?,
                code: Int,
                values: Bundle?,
            ) {
                checkAlive()
                val copy = Bundle(values ?: Bundle())
                if (code == TEST_FAILED) {
                    reportIfOurFault(copy.getString("stack").orEmpty())
                    AppProcess
                        .calling()
                        .system.starter
                        .reportDeparture()
                }
                val lacks = AppProcess.calling().lacks.joinToString("") { "$NEEDS_EMULATOR $it\n" }
                if (code == TEST_FAILED) copy.putString("stack", lacks + copy.getString("stack").orEmpty())
                onStatus(code, copy)
            }
        }

    fun addResults(values: Bundle) = extraValues.putAll(values)

    fun finish(
        code: Int,
        values: Bundle?,
    ) {
        outcome.complete(Result(code, Bundle(extraValues).apply { values?.let(::putAll) }))
    }

    fun finishWithError(
        short: String,
        long: String? = null,
    ) = finish(
        0,
        Bundle().apply {
            putString("shortMsg", short)
            if (long != null) putString("longMsg", long)
        },
    )

    fun onProcessGone() {
        finishWithError("Process crashed.")
        result.complete(outcome.join())
    }
}
