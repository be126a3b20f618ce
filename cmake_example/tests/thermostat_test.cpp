#include <gtest/gtest.h>

#include "lib1/heater_stub.h"
#include "lib1/sensor_stub.h"
#include "utbot_gtest.h"  // Resets every stub between tests.

extern "C" {
#include "thermostat.h"
}

TEST(Thermostat, HeatsAColdRoom) {
    sensor_read_symbolic = {true, 18};
    EXPECT_EQ(THERMOSTAT_HEATING, thermostat_step(21));
    EXPECT_EQ(60, UTBOT_LAST_CALL(heater_set_power).percent);
    EXPECT_LT(UTBOT_ORDER(sensor_read, 0), UTBOT_ORDER(heater_set_power, 0));
}

TEST(Thermostat, RestsInAWarmRoom) {
    sensor_read_symbolic = {true, 23};
    EXPECT_EQ(THERMOSTAT_IDLE, thermostat_step(21));
}

// The edited stub in stubs/lib1/heater_stub.c refuses more than 100%.
TEST(Thermostat, NeverOverdrivesTheHeater) {
    sensor_read_symbolic = {true, -30};
    EXPECT_EQ(THERMOSTAT_HEATING, thermostat_step(21));
    EXPECT_EQ(-1, heater_set_power(101));
}

TEST(Thermostat, ReportsABrokenHeater) {
    sensor_read_symbolic = {true, 18};
    heater_set_power_symbolic = -1;
    EXPECT_EQ(THERMOSTAT_FAULT, thermostat_step(21));
}

TEST(Thermostat, RetriesWhileTheHeaterIsBusy) {
    UTBOT_RETURNS(heater_set_power, -1, -1, 0);
    EXPECT_EQ(0, thermostat_override(40));
    ASSERT_EQ(3, heater_set_power_stub.calls);
    for (int call = 0; call < 3; call++) {
        EXPECT_EQ(40, UTBOT_CALL(heater_set_power, call).percent);
    }
}

TEST(Thermostat, GivesUpAfterThreeTries) {
    heater_set_power_symbolic = -1;
    EXPECT_EQ(-1, thermostat_override(40));
    EXPECT_EQ(3, heater_set_power_stub.calls);
}
