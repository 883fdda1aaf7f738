package espressogym.device.os

import android.os.Bundle
import espressogym.device.link.Redirects
import java.util.Collections
import java.util.Random
import java.util.UUID
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.ThreadLocalRandom
import java.util.concurrent.TimeUnit

/** What makes the episodes of one seed alike: their time of day, and what chance gives them. */
class Seed private constructor(
    private val text: String,
    private val testPackage: String,
) {
    private val streams = ConcurrentHashMap<String, Random>()

    /** The date stays today's, because files and SQLite know it too. */
    val startMillis =
        System.currentTimeMillis() / DAY * DAY + TimeUnit.MINUTES.toMillis(MORNING + stream("clock").nextLong(WORKING_MINUTES))

    @Volatile private var hasTestReadClock = false

    private fun stream(name: String) =
        streams.computeIfAbsent(name) { Random(UUID.nameUUIDFromBytes("$text $name".toByteArray()).mostSignificantBits) }

    /** Each class draws apart on each kind of thread, so that background work shifts nothing. */
    private fun nextLong() = stream("${caller()} ${Thread.currentThread().name.filterNot(Char::isDigit)}").nextLong()

    /** Setup never takes equally long, so a test that names something after the time is given a fixed one. */
    fun fixedReading(now: Long): Long? {
        if (hasTestReadClock || !Thread.currentThread().name.startsWith("Instr:") || !caller().startsWith(testPackage)) return null
        hasTestReadClock = true
        return (startMillis + FIRST_READING).takeIf { it > now }
    }

    companion object {
        private const val DAY = 86_400_000L
        private const val MORNING = 9 * 60
        private const val WORKING_MINUTES = 8 * 60L
        private const val FIRST_READING = 20_000L

        @Volatile var current: Seed? = null
            private set

        fun choose(arguments: Bundle?) {
            val testClass = arguments?.getString("class").orEmpty().substringBefore('#')
            current = arguments?.getString("espressogym.seed")?.let { Seed(it, testClass.substringBeforeLast('.')) }
        }

        fun draw() = current?.nextLong() ?: ThreadLocalRandom.current().nextLong()

        private fun caller(): String =
            StackWalker.getInstance().walk { frames ->
                frames
                    .map { it.className }
                    .filter { !it.startsWith("espressogym.device.") }
                    .findFirst()
                    .orElse("")
            }
    }
}

/** Stands in for the seed that `Random()` would choose. */
fun randomSeed() = Seed.draw()

@Redirects("java.lang.Math.random")
fun random() = Random(Seed.draw()).nextDouble()

@Redirects("java.util.Collections.shuffle")
fun shuffle(list: MutableList<*>) = Collections.shuffle(list, Random(Seed.draw()))

@Redirects("java.util.UUID.randomUUID")
fun randomUuid(): UUID {
    if (Seed.current == null) return UUID.randomUUID()
    // The version is 4, and the variant 2.
    return UUID(Seed.draw() and 0xf000L.inv() or 0x4000L, Seed.draw() ushr 2 or Long.MIN_VALUE)
}

/** Kotlin's `Random` comes here for each number. The JDK adds twice the thread's id to the state before it draws. */
@Redirects("java.util.concurrent.ThreadLocalRandom.current")
fun threadLocalRandom(): ThreadLocalRandom =
    ThreadLocalRandom.current().also {
        val thread = Thread.currentThread()
        if (Seed.current != null) threadSeed.setLong(thread, Seed.draw() - (thread.id shl 1))
    }

private val threadSeed = Thread::class.java.getDeclaredField("threadLocalRandomSeed").apply { isAccessible = true }
