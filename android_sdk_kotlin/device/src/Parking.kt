package espressogym.device

import espressogym.device.process.AppProcess
import java.util.function.LongPredicate

/** What an episode calls, by reflection, while it waits for its host. */
object Parking {
    /** [testClock] advances the test's own clock by some milliseconds, and says whether work remains. */
    @JvmStatic
    fun park(testClock: LongPredicate?) = AppProcess.calling().pacer.park(testClock)

    @JvmStatic
    fun unpark() = AppProcess.calling().pacer.unpark()
}
