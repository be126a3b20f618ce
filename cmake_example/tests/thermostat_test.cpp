#include <gtest/gtest.h>

#include "lib1/heater_stub.h"
#include "lib1/sensor_stub.h"

extern "C" {
#include "thermostat.h"
}

class Thermostat : public testing::Test {
    void SetUp() override { heater_set_power_symbolic = 0; }
};

TEST_F(Thermostat, HeatsAColdRoom) {
    sensor_read_symbolic = {true, 18};
    EXPECT_EQ(THERMOSTAT_HEATING, thermostat_step(21));
}

TEST_F(Thermostat, RestsInAWarmRoom) {
    sensor_read_symbolic = {true, 23};
    EXPECT_EQ(THERMOSTAT_IDLE, thermostat_step(21));
}

// The edited stub in stubs/lib1/heater_stub.c refuses more than 100%.
TEST_F(Thermostat, NeverOverdrivesTheHeater) {
    sensor_read_symbolic = {true, -30};
    EXPECT_EQ(THERMOSTAT_HEATING, thermostat_step(21));
    EXPECT_EQ(-1, heater_set_power(101));
}

TEST_F(Thermostat, ReportsABrokenHeater) {
    sensor_read_symbolic = {true, 18};
    heater_set_power_symbolic = -1;
    EXPECT_EQ(THERMOSTAT_FAULT, thermostat_step(21));
}
