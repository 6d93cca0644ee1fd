// All of Weft's C++ API.
#pragma once

#include <weft/build_record.hpp>
#include <weft/cache.hpp>
#include <weft/context.hpp>
#include <weft/device.hpp>
#include <weft/doctor.hpp>
#include <weft/error.hpp>
#include <weft/occupancy.hpp>
#include <weft/ops/add.hpp>
#include <weft/ops/copy.hpp>
#include <weft/ops/gemm.hpp>
#include <weft/pipeline.hpp>
#include <weft/planners.hpp>
#include <weft/program.hpp>
#include <weft/queue.hpp>
#include <weft/resources.hpp>
#include <weft/source.hpp>
#include <weft/spirv.hpp>
#include <weft/suite.hpp>
#include <weft/version.hpp>
