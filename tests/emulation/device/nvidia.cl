// NVIDIA's instructions are inline PTX, so the files in ptx/ stand in for the headers that hold it.
// nvidia.cpp carries them out.

// Where PTX's shared state space starts. As in warp.hpp, it keeps every array's alignment.
#define EMULATED_SHARED_BASE ((size_t)__bss_start / 4096 * 4096)
