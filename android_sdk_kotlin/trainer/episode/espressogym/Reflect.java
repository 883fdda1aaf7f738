package espressogym;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** Reaches libraries that the test may or may not have, in whatever version. */
final class Reflect {
    private static final int MOST_OBJECTS_SEARCHED = 5000;
    private static final Map<String, Method> METHODS = new ConcurrentHashMap<>();
    private static final Map<String, Class<?>> CLASSES = new ConcurrentHashMap<>();

    /** The library has no such member in this version. */
    static final class Missing extends RuntimeException {
        private static final long serialVersionUID = 1;

        Missing(String what, Throwable cause) {
            super(what, cause);
        }
    }

    private Reflect() {}

    /** Null if the class is absent. */
    static Class<?> type(String name) {
        Class<?> found = CLASSES.get(name);
        if (found == null) {
            try {
                found = Class.forName(name, false, Reflect.class.getClassLoader());
            } catch (ClassNotFoundException | LinkageError absent) {
                found = Missing.class;
            }
            CLASSES.put(name, found);
        }
        return found == Missing.class ? null : found;
    }

    /** A class of androidx.test or of its predecessor. */
    static Class<?> testType(String name) {
        Class<?> found = type("androidx.test." + name);
        return found != null ? found : type("android.support.test." + name);
    }

    /** Calls by name and number of arguments. A class as the target means a static method. */
    static Object call(Object target, String name, Object... arguments) {
        Class<?> type = classOf(target, name);
        String key = type.getName() + "." + name + arguments.length;
        Method method = METHODS.get(key);
        if (method == null) {
            method = findMethod(type, name, arguments.length);
            method.setAccessible(true);
            METHODS.put(key, method);
        }
        try {
            return method.invoke(target, arguments);
        } catch (IllegalAccessException denied) {
            throw new Missing(key, denied);
        } catch (InvocationTargetException wrapper) {
            throw unchecked(wrapper.getCause());
        }
    }

    static Object get(Object target, String name) {
        try {
            return findField(classOf(target, name), name).get(target);
        } catch (IllegalAccessException denied) {
            throw new Missing(name, denied);
        }
    }

    static void set(Object target, String name, Object value) {
        try {
            findField(classOf(target, name), name).set(target, value);
        } catch (IllegalAccessException | IllegalArgumentException denied) {
            throw new Missing(name, denied);
        }
    }

    /** Passes a proxied call on, with its own exception. */
    static Object forward(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            method.setAccessible(true);
            return method.invoke(target, arguments);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    /** A stand-in with all the public interfaces of the original. */
    static Object proxyFor(Object original, InvocationHandler handler) {
        Set<Class<?>> interfaces = new LinkedHashSet<>();
        for (Class<?> type = original.getClass(); type != null; type = type.getSuperclass()) {
            for (Class<?> each : type.getInterfaces()) {
                if (Modifier.isPublic(each.getModifiers())) {
                    interfaces.add(each);
                }
            }
        }
        return Proxy.newProxyInstance(
                Reflect.class.getClassLoader(), interfaces.toArray(new Class<?>[0]), handler);
    }

    /** The nearest object of a type that the root's fields lead to, or null. */
    static Object search(Object root, Class<?> wanted, int depth) {
        if (root == null || wanted == null) {
            return null;
        }
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<Object, Boolean>());
        List<Object> level = Collections.singletonList(root);
        for (int i = 0; i <= depth && seen.size() < MOST_OBJECTS_SEARCHED; i++) {
            List<Object> next = new ArrayList<>();
            for (Object each : level) {
                if (wanted.isInstance(each)) {
                    return each;
                }
                if (each != null && i < depth && seen.add(each)) {
                    addHeldObjects(each, next);
                }
            }
            level = next;
        }
        return null;
    }

    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error) {
            throw (Error) thrown;
        }
        return thrown instanceof RuntimeException
                ? (RuntimeException) thrown
                : new IllegalStateException(thrown);
    }

    private static void addHeldObjects(Object holder, List<Object> into) {
        try {
            if (holder instanceof AtomicReference) {
                into.add(((AtomicReference<?>) holder).get());
            } else if (holder instanceof Collection && isPlatform(holder.getClass())) {
                Collections.addAll(into, ((Collection<?>) holder).toArray());
            }
            for (Class<?> type = holder.getClass(); !isPlatform(type); type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
                        field.setAccessible(true);
                        into.add(field.get(holder));
                    }
                }
            }
        } catch (IllegalAccessException | RuntimeException | LinkageError closed) {
            // An object that cannot be opened is a dead end.
        }
    }

    private static boolean isPlatform(Class<?> type) {
        return type.getName().startsWith("java.") || type.getName().startsWith("android.");
    }

    private static Class<?> classOf(Object target, String member) {
        if (target == null) {
            throw new Missing(member, null);
        }
        return target instanceof Class ? (Class<?>) target : target.getClass();
    }

    private static Method findMethod(Class<?> owner, String name, int count) {
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(name) && method.getParameterTypes().length == count) {
                    return method;
                }
            }
        }
        throw new Missing(owner.getName() + "." + name, null);
    }

    private static Field findField(Class<?> owner, String name) {
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            try {
                Field field = type.getDeclaredField(name);
                field.setAccessible(true);
                return field;
            } catch (NoSuchFieldException inherited) {
                continue;
            }
        }
        throw new Missing(owner.getName() + "." + name, null);
    }
}
