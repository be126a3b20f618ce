// Understudy's support for stubs of C++ sources. Each sync rewrites this file.
#include "utbot.h"

#ifndef UTBOT_HPP
#define UTBOT_HPP
#pragma GCC system_header

#include <new>
#include <type_traits>

namespace utbot_support {

template <class T> using Type = T;
template <class T> using Plain = typename std::remove_cv<typename std::remove_reference<T>::type>::type;

// These hold for incomplete types too, where the standard's traits are errors.
template <class T, class = void> struct HasDefault : std::false_type {};
template <class T> struct HasDefault<T, decltype(void(sizeof(T)), void(T()))> : std::true_type {};
template <class T, class = void> struct Room { alignas(16) char bytes[64]; };
template <class T> struct Room<T, decltype(void(sizeof(T)))> { alignas(T) char bytes[sizeof(T)]; };

// A container claims that it can be copied even if its elements cannot.
template <class T, class = void> struct Copyable : std::is_copy_constructible<T> {};
template <class T>
struct Copyable<T, typename std::enable_if<!std::is_same<T, typename T::value_type>::value,
                                           decltype(void(sizeof(typename T::allocator_type)))>::type>
    : std::integral_constant<bool, std::is_copy_constructible<T>::value && Copyable<typename T::value_type>::value> {};

// Never destroyed, as stubs may be called until the process ends.
template <class T> T &shared(std::true_type) {
    static Room<T> room;
    static T *object = ::new (room.bytes) T();
    return *object;
}
template <class T> T &shared(std::false_type) {
    static Room<T> zeros;
    return *reinterpret_cast<T *>(zeros.bytes);
}

// What a stub's constructor gives to a base or a member that needs an argument.
template <class T> using Blank = typename std::conditional<std::is_reference<T>::value, T, T &&>::type;
template <class T> Blank<T> blank() { return static_cast<Blank<T>>(shared<Plain<T>>(HasDefault<Plain<T>>())); }

[[noreturn]] inline void no_result(const char *name) {
    utbot_fail(name, "its result has no default constructor. Set its _symbolic variable, a sequence or a handler.");
}

// A result of class type. All zeros is an empty one, so it works before and after main().
template <class T> class Slot {
    Room<T> room;
    // Chosen where a test assigns, so that a stub compiles whatever T can do.
    T (*give)(Slot &);
    void (*destroy)(Slot &);

    T &value() { return *reinterpret_cast<T *>(room.bytes); }
    static T copied(Slot &slot) { return slot.value(); }
    static T moved(Slot &slot) {
        struct Emptier { Slot &slot; ~Emptier() { slot.clear(); } } emptier{slot};
        return static_cast<T &&>(slot.value());
    }
    void choose(std::true_type) { give = copied; }
    void choose(std::false_type) { give = moved; }
    template <class U> void hold(U &&given) {
        clear();
        ::new (room.bytes) T(static_cast<U &&>(given));
        destroy = [](Slot &slot) { slot.value().~T(); };
        choose(std::integral_constant<bool, Copyable<T>::value>());
    }
    static T fresh(const char *, std::true_type) { return T(); }
    static T fresh(const char *name, std::false_type) { no_result(name); }

public:
    void operator=(const T &given) { hold(given); }
    void operator=(T &&given) { hold(static_cast<T &&>(given)); }
    void clear() {
        if (give) give = nullptr, destroy(*this);
    }
    T get(const char *name) {
        if (give) return give(*this);
        return fresh(name, HasDefault<T>());
    }
};

// A result that is a reference.
template <class R> class Referent {
    typedef typename std::remove_reference<R>::type T;
    T *target;

public:
    void operator=(T &given) { target = __builtin_addressof(given); }
    void operator=(Plain<T> &&) = delete;  // A temporary would be gone before the call.
    void clear() { target = nullptr; }
    R get(const char *, T &otherwise) { return static_cast<R>(target ? *target : otherwise); }
    R get(const char *name) {
        if (target) return static_cast<R>(*target);
        if (!HasDefault<Plain<T>>::value) no_result(name);
        return blank<R>();
    }
};

template <class T> struct Address {
    T *target;
    Address(T &given) : target(__builtin_addressof(given)) {}
    Address(Plain<T> &&) = delete;
};
template <class T> struct Given<Slot<T>> { typedef T type; };
template <class R> struct Given<Referent<R>> { typedef Address<typename std::remove_reference<R>::type> type; };
template <class T> void put(Slot<T> &to, T &from) { to = static_cast<T &&>(from); }
template <class R, class T> void put(Referent<R> &to, Address<T> &from) { to = *from.target; }

// Zeros from the start of the program, even if a recorded type has no default constructor.
template <class T> union State {
    char nothing;
    T value;
    constexpr State() : nothing() {}
};

}  // namespace utbot_support

// Where the real code is linked, the header alone gives a test its variables.
#ifdef UTBOT_ONLY_STATE
#define UTBOT_IF_ONLY_STATE(...) __VA_ARGS__
#else
#define UTBOT_IF_ONLY_STATE(...)
#endif
#define UTBOT_CLEAR(stub, variable) variable.clear(); for (auto &utbot_slot : stub.results) utbot_slot.clear();

#endif
