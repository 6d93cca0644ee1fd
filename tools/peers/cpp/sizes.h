#pragma once

#define REDUCE_GROUP 256
#define REDUCE_SPAN 8192
#define GEMM_GROUP 16
#define PATCH 4
#define TILE (GEMM_GROUP * PATCH)
