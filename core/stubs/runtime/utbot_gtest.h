/* clang-format off */
/* Include this in one or more test files to reset every stub around each GoogleTest test.
 * Each sync rewrites this file. */
#ifndef UTBOT_GTEST_H
#define UTBOT_GTEST_H

#include <gtest/gtest.h>

#include "utbot.h"

namespace utbot_support {

class ResetListener : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo &) override { utbot_reset(); }
    // A script may point into the test that has just ended.
    void OnTestEnd(const testing::TestInfo &) override { utbot_reset(); }
};

inline bool listen() {
    static bool once = (testing::UnitTest::GetInstance()->listeners().Append(new ResetListener), true);
    return once;
}

static const bool is_listening = listen();

}  // namespace utbot_support

#endif
/* checksum= */
