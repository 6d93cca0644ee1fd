// ReLU, GELU and SiLU, for a number or a vector of them. All keep a NaN.
#pragma once

#include <weft/common/types.cl>

#define WEFT_RELU(x) ((x) < 0 ? 0 : (x))

// GELU in its exact form, x P(x), where P is the normal distribution. For floats it is computed as
// relu(x) - |x| P(-|x|), which unlike `erf` has no branch, with the given function for 2^x.
#define WEFT_GELU_WITH(power_of_two, x) \
  (WEFT_RELU(x) - WEFT_GELU_SIZE(x) * power_of_two(WEFT_LOG2_NORMAL_TAIL(WEFT_GELU_SIZE(x))))
#define WEFT_GELU_float(x) WEFT_GELU_WITH(exp2, x)
#define WEFT_GELU_double(x) ((x) < -DBL_MAX ? 0.0 : 0.5 * (x)*erfc(-M_SQRT1_2 * (x)))

// From 6 on, P(-|x|) is below 1e-9.
#define WEFT_GELU_SIZE(x) (fabs(x) < 6.0f ? fabs(x) : 0.0f)

// A minimax fit to log2 P(-t), for t from 0 to 6. It gives P within 2e-7, as a good `erf` would.
// clang-format off
#define WEFT_LOG2_NORMAL_TAIL(t)                                                       \
  ((((((((-1.17812726e-6f * (t) + 2.00814629e-5f) * (t) - 9.9359997e-5f) * (t) -       \
        0.000330027018f) * (t) + 0.00728831487f) * (t) - 0.0526294559f) * (t) -        \
     0.459172666f) * (t) - 1.15110826f) * (t) - 1.0f)
// clang-format on

// x times the logistic function of t. That gives SiLU, and GELU's form with tanh.
#define WEFT_GATED(Value, x, t) ((x) == -(Value)WEFT_INFINITY ? (Value)0 : (x) / (1 + exp(-(t))))
#define WEFT_TANH_GATE_float(x) ((x) * (1.59576912f + 0.0713548163f * (x) * (x)))
#define WEFT_TANH_GATE_double(x) ((x) * (1.5957691216057308 + 0.07135481627260025 * (x) * (x)))

// The activation that has this number in weft::Activation, on values of a type of types.cl.
#define WEFT_ACTIVATE(activation, type, x) WEFT_ACTIVATE_AS(activation, WEFT_VALUE(type), x)
#define WEFT_ACTIVATE_AS(activation, Value, x) WEFT_JOIN(WEFT_ACTIVATION_, activation)(Value, x)
#define WEFT_ACTIVATION_0(Value, x) (x)
#define WEFT_ACTIVATION_1(Value, x) WEFT_RELU(x)
#define WEFT_ACTIVATION_2(Value, x) WEFT_GELU_##Value(x)
#define WEFT_ACTIVATION_3(Value, x) WEFT_GATED(Value, x, x)
#define WEFT_ACTIVATION_4(Value, x) WEFT_GATED(Value, x, WEFT_TANH_GATE_##Value(x))
