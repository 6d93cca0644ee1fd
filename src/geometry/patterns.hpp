#pragma once

#include <weft/planners.hpp>

#include "geometry/limits.hpp"
