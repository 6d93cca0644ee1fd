// Each work-item reads its own 48 words of `inputs`, and appends results to its own slots of
// `results`. A slot holds 16 words of data, then the line that wrote it.
#pragma OPENCL FP_CONTRACT OFF

#define SLOTS 512
#define BUFFERS global const uint *inputs, global uint *results
#define BEGIN                                             \
  global const uint* in = inputs + get_global_id(0) * 48; \
  global uint* out = results + get_global_id(0) * SLOTS * 32

// Any integers; any floats, with NaN and infinity; floats from 0.25 to 4.
#define ANY(type, i) (((global const type*)in)[i])
#define WILD(type, i) (((global const type*)(in + 16))[i])
#define TAME(type, i) (((global const type*)(in + 32))[i])

#define PUT(type, value) (*(global type*)out = (value), out[16] = __LINE__, out += 32)
// One NaN is as good as another.
#define PUT_REAL(type, value)                       \
  {                                                 \
    type real = (value);                            \
    PUT(type, real != real ? (type)(-7.0f) : real); \
  }
