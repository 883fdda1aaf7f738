package com.example.notes.tasks

import com.example.notes.data.Account
import espressogym.Trainer
import espressogym.TrainerCase
import org.junit.Test

class ProfileTasksTest : TaskTest() {
    @TrainerCase("profile.name.train", goal = "Change the user name in your profile to \"Ines Moor\".")
    @Test
    fun setsUserName() {
        Trainer.start()
        tap("Profile")
        tap("Edit profile")
        Trainer.checkpoint("editing")
        assertPage("Your details")

        fill("User name", "Ines Moor")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(account = Account(userName = "Ines Moor"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("profile.email.train", goal = "In your profile, set the e-mail to \"robin@example.org\".")
    @Test
    fun setsEmail() {
        Trainer.start()
        tap("Profile")
        tap("Edit profile")
        Trainer.checkpoint("editing")
        assertPage("Your details")

        fill("E-mail", "robin@example.org")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(account = Account(email = "robin@example.org"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("profile.city.train", goal = "Edit your profile so that the city is \"Oslo\".")
    @Test
    fun setsCity() {
        Trainer.start()
        tap("Profile")
        tap("Edit profile")
        Trainer.checkpoint("editing")
        assertPage("Your details")

        fill("City", "Oslo")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(account = Account(city = "Oslo"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("profile.public.train", goal = "Make your profile public.")
    @Test
    fun makesProfilePublic() {
        Trainer.start()
        tap("Profile")
        tap("Edit profile")
        Trainer.checkpoint("editing")
        assertPage("Your details")

        tap("Public")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(account = Account(isPublic = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase(
        "profile.name-and-email.train",
        goal = "In your profile, change the user name to \"Kai Lund\" and the e-mail to \"kai@example.net\".",
    )
    @Test
    fun setsUserNameAndEmail() {
        Trainer.start()
        tap("Profile")
        tap("Edit profile")
        Trainer.checkpoint("editing")
        assertPage("Your details")

        fill("User name", "Kai Lund")
        fill("E-mail", "kai@example.net")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(account = Account(userName = "Kai Lund", email = "kai@example.net"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("profile.phone.eval", goal = "Change the phone number in your profile to \"020 7946 0018\".")
    @Test
    fun setsPhone() {
        Trainer.start()
        tap("Profile")
        tap("Edit profile")
        Trainer.checkpoint("editing")
        assertPage("Your details")

        fill("Phone", "020 7946 0018")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(account = Account(phone = "020 7946 0018"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("profile.city-and-phone.eval", goal = "In your profile, set the city to \"Cardiff\" and the phone to \"029 2018 0042\".")
    @Test
    fun setsCityAndPhone() {
        Trainer.start()
        tap("Profile")
        tap("Edit profile")
        Trainer.checkpoint("editing")
        assertPage("Your details")

        fill("City", "Cardiff")
        fill("Phone", "029 2018 0042")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(account = Account(city = "Cardiff", phone = "029 2018 0042"))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }

    @TrainerCase("profile.phone-and-public.eval", goal = "Make your profile public, and set its phone to \"0161 496 0735\".")
    @Test
    fun setsPhoneAndMakesProfilePublic() {
        Trainer.start()
        tap("Profile")
        tap("Edit profile")
        Trainer.checkpoint("editing")
        assertPage("Your details")

        fill("Phone", "0161 496 0735")
        tap("Public")
        tap("Save")
        Trainer.checkpoint("stored")
        assertStored(account = Account(phone = "0161 496 0735", isPublic = true))
        Trainer.invariant("logged_in")
        assertNeverLoggedOut()
    }
}
