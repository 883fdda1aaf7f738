package espressogym;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Offers a UI test to EspressoGym as a task. The test itself runs as before. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface TrainerCase {
  /** The case's id, unique in the repository, such as {@code notes.create}. */
  String value();

  /** What the agent is asked to do. If empty, a goal is worded from the test. */
  String goal() default "";
}
