"""A small Gradle project with the shapes and faults that real ones have."""

from espressogym.toolchain.git import git

MANIFEST = "<manifest><application /></manifest>"

FILES = {
    "gradle/wrapper/gradle-wrapper.properties": (
        "distributionUrl=https\\://gradle.invalid/gradle-8.10-bin.zip\r\n"
    ),
    "gradle.properties": "android.useAndroidX=true",
    "gradle/libs.versions.toml": """
        [libraries]
        runner = "androidx.test:runner:1.6.2"
        never-released = "androidx.annotation:annotation:1.7.99"
        [plugins]
        android = "com.android.application:8.7.3"
        services = "com.google.gms.google-services:4.4.4"
        format = "com.diffplug.spotless:0.0.404"
    """,
    "settings.gradle": """
        pluginManagement {
            includeBuild 'build-logic'
            repositories { google() }
        }
        dependencyResolutionManagement {
            repositoriesMode = RepositoriesMode.FAIL_ON_PROJECT_REPOS
            repositories { google() }
        }
        include ':app', ':library', ':journeys', ':lost'
    """,
    "build.gradle": """
        plugins {
            alias(libs.plugins.android) apply false
            alias(libs.plugins.services) apply false
            alias(libs.plugins.format)
        }
        spotless { java { target '**/*.java' } }
        file('secrets.properties').withInputStream { new Properties().load(it) }
    """,
    "secrets.properties.example": "token=none",
    "build-logic/settings.gradle": "",
    "build-logic/build.gradle": "plugins { id 'groovy-gradle-plugin' }",
    "build-logic/src/main/groovy/awkward.gradle": """
        android {
            namespace = "awkward.$project.name"
            compileSdk = 35
            defaultConfig.minSdk = 26
            defaultConfig.testInstrumentationRunner = 'androidx.test.runner.AndroidJUnitRunner'
        }
        def tests = project.name == 'journeys' ? 'implementation' : 'androidTestImplementation'
        dependencies.add(tests, libs.runner)
    """,
    "app/build.gradle": """
        plugins { id 'com.android.application'; id 'awkward' }
        apply plugin: 'com.google.gms.google-services'
        android {
            flavorDimensions 'tier'
            productFlavors { free {}; paid { applicationIdSuffix '.paid' } }
            productFlavors.free.testInstrumentationRunner = 'awkward.FreeRunner'
            signingConfigs { upload { storeFile file('upload.jks') } }
            buildTypes { staging { minifyEnabled true; signingConfig signingConfigs.upload } }
            testBuildType 'staging'
            defaultConfig.testInstrumentationRunner = 'awkward.OwnRunner'
        }
        dependencies { implementation libs.never.released }
    """,
    "app/src/main/java/awkward/Greeter.java": """
        package awkward;
        public class Greeter { int id = awkward.app.R.string.google_app_id; }
    """,
    "app/src/main/resources/greeting.txt": "hello",
    "app/src/main/res/values/words.xml": '<resources><string name="hi">Hi</string></resources>',
    "library/build.gradle": """
        plugins { id 'com.android.library'; id 'awkward' }
        android.defaultConfig.minSdk = 14
        android.namespace = null
    """,
    "library/src/main/java/awkward/Widget.java": """
        package awkward;
        public class Widget extends android.view.View {
            Widget() { super(null); }
            private void requestAccessibilityFocus() {}
        }
    """,
    "journeys/build.gradle": """
        plugins { id 'com.android.test'; id 'awkward' }
        android {
            targetProjectPath ':app'
            defaultConfig.missingDimensionStrategy 'tier', 'free'
        }
    """,
    "library/src/androidTest/java/awkward/TypoTest.java": "class TypoTest { @Test void a( }",
    "unlisted/build.gradle": """
        plugins { id 'com.android.library'; id 'awkward' }
        android.externalNativeBuild.cmake.path 'CMakeLists.txt'
    """,
    "unlisted/CMakeLists.txt": "",
    "lost/build.gradle": """
        plugins { id 'com.android.library'; id 'awkward' }
        dependencies { implementation 'androidx.annotation:no-such-library:1.0' }
    """,
    **{
        f"{module}/src/main/AndroidManifest.xml": MANIFEST
        for module in ("app", "journeys", "lost", "unlisted")
    },
    "library/src/main/AndroidManifest.xml": '<manifest package="awkward.library" />',
}

TESTS = {
    "app": "app/src/androidTestPaid/java/awkward/PaidTest.java",
    "library": "library/src/androidTest/java/awkward/WidgetTest.java",
    "journeys": "journeys/src/main/java/awkward/JourneyTest.java",
    "lost": "lost/src/androidTest/java/awkward/LostTest.java",
    "unlisted": "unlisted/src/androidTest/java/awkward/ForgottenTest.java",
    "stray": "app/src/test/java/awkward/UnitTest.java",
}


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def write_awkward_project(root):
    write_files(root, FILES)
    for path in TESTS.values():
        name = path.rpartition("/")[2].removesuffix(".java")
        body = "@org.junit.Test public void marked() { espressogym.Trainer.start(); }"
        write_files(root, {path: f"package awkward;\npublic class {name} {{\n{body}\n}}\n"})
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "Original")
