// What every generated test file shares. Understudy copies it into under_test.hpp.
#include <gtest/gtest.h>

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <vector>

extern "C" char __start_utbot_state[] __attribute__((weak)), __stop_utbot_state[] __attribute__((weak));

// Tests cannot know who owns a result, so they free nothing.
extern "C" int __lsan_is_turned_off() { return 1; }

// A stream that reads and writes an array.
static inline FILE *utbot_stream(char *text, size_t size) {
    FILE *stream = fmemopen(text, size, "r+");
    setvbuf(stream, nullptr, _IONBF, 0);
    return stream;
}

// Moves an input to the heap, for a function that may free it.
#define UTBOT_ON_HEAP(array) ((decltype(+array))::memcpy(::malloc(sizeof array), array, sizeof array))

// Fails unless the call comes back. A plain call that exits with 0 would pass, and end the whole run.
#define UTBOT_EXPECT_RETURN(call) EXPECT_EXIT(((void)(call), ::exit(86)), ::testing::ExitedWithCode(86), "")

// Makes the call in a child process, and fails if that does not end well within ten seconds.
#define UTBOT_EXPECT_NO_ERROR(call) \
    EXPECT_EXIT((utbot_expect_trouble(), (void)(call), ::exit(0)), ::testing::ExitedWithCode(0), "")

static inline void utbot_expect_trouble() {
    alarm(10);
    // Through exit(), so that a coverage build records the path to a failed assertion.
    signal(SIGABRT, [](int) { exit(128 + SIGABRT); });
}

// Starts each test with every variable, static ones too, as it was when the program started.
class UtbotReset : public testing::EmptyTestEventListener {
    std::vector<char> initial;

    __attribute__((no_sanitize_address)) static void copy(volatile char *to, const volatile char *from) {
        for (long i = 0; i < __stop_utbot_state - __start_utbot_state; i++) to[i] = from[i];
    }

    void OnTestProgramStart(const testing::UnitTest &) override {
        initial.resize(__stop_utbot_state - __start_utbot_state);
        copy(initial.data(), __start_utbot_state);
    }

    void OnTestStart(const testing::TestInfo &) override {
        static char nothing[1];
        copy(__start_utbot_state, initial.data());
        stdin = utbot_stream(nothing, 1);
        getchar();
        srand(1);
        (void)!strtok(nothing, " ");
        errno = 0;
    }
};

static const bool utbot_resets = (testing::UnitTest::GetInstance()->listeners().Append(new UtbotReset), true);
