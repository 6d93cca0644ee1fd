#pragma once

#include "command.hpp"

namespace weft::cli {

// Each adds one subcommand, from the file of its name.
void add_devices_command(Command& tool);
void add_doctor_command(Command& tool);

void add_build_command(Command& tool);
void add_exec_command(Command& tool);
void add_log_command(Command& tool);
void add_cache_command(Command& tool);

void add_run_command(Command& tool);
void add_bench_command(Command& tool);
void add_tune_command(Command& tool);
void add_selftest_command(Command& tool);
void add_report_command(Command& tool);
void add_plan_command(Command& tool);
void add_costs_command(Command& tool);

void add_spirv_command(Command& tool);

}  // namespace weft::cli
