#include "device/opencl.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace weft::device {
namespace {

struct StatusText {
  cl_int status;
  std::string_view name;
  std::string_view meaning;
  std::string_view advice{};
};

#define WEFT_STATUS(status, ...) \
  { status, #status, __VA_ARGS__ }

constexpr StatusText status_texts[] = {
    WEFT_STATUS(CL_DEVICE_NOT_FOUND, "no such device"),
    WEFT_STATUS(CL_DEVICE_NOT_AVAILABLE, "the device is busy or switched off"),
    WEFT_STATUS(CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"),
    WEFT_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory",
                "free other buffers, or work on the data in pieces"),
    WEFT_STATUS(CL_OUT_OF_RESOURCES, "the device ran out of resources, or a kernel faulted",
                "try a smaller block, and look for accesses outside a buffer in earlier kernels"),
    WEFT_STATUS(CL_OUT_OF_HOST_MEMORY, "the host is out of memory"),
    WEFT_STATUS(CL_PROFILING_INFO_NOT_AVAILABLE, "the command was not timed",
                "make the queue with {.profiling = true}"),
    WEFT_STATUS(CL_MEM_COPY_OVERLAP, "the source and the destination overlap"),
    WEFT_STATUS(CL_IMAGE_FORMAT_MISMATCH, "the images' formats differ"),
    WEFT_STATUS(CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks this image format"),
    WEFT_STATUS(CL_BUILD_PROGRAM_FAILURE, "the program did not compile"),
    WEFT_STATUS(CL_MAP_FAILURE, "the memory could not be mapped"),
    WEFT_STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET, "a slice is not aligned"),
    WEFT_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                "a command that it waited for failed"),
    WEFT_STATUS(CL_COMPILE_PROGRAM_FAILURE, "the program did not compile"),
    WEFT_STATUS(CL_LINKER_NOT_AVAILABLE, "the driver has no linker"),
    WEFT_STATUS(CL_LINK_PROGRAM_FAILURE, "the program did not link"),
    WEFT_STATUS(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the driver kept no names of arguments"),
    WEFT_STATUS(CL_INVALID_VALUE, "a value is out of range"),
    WEFT_STATUS(CL_INVALID_DEVICE_TYPE, "no such type of device"),
    WEFT_STATUS(CL_INVALID_PLATFORM, "the platform handle is not valid"),
    WEFT_STATUS(CL_INVALID_DEVICE, "the device is not valid here"),
    WEFT_STATUS(CL_INVALID_CONTEXT, "the context is not valid, or objects of two were mixed"),
    WEFT_STATUS(CL_INVALID_QUEUE_PROPERTIES, "the device lacks this kind of queue"),
    WEFT_STATUS(CL_INVALID_COMMAND_QUEUE, "the queue is not valid, or a kernel in it faulted",
                "look for accesses outside a buffer in earlier kernels"),
    WEFT_STATUS(CL_INVALID_HOST_PTR, "the host pointer is not valid"),
    WEFT_STATUS(CL_INVALID_MEM_OBJECT, "the buffer or image handle is not valid"),
    WEFT_STATUS(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is not valid"),
    WEFT_STATUS(CL_INVALID_IMAGE_SIZE, "the image is too large"),
    WEFT_STATUS(CL_INVALID_SAMPLER, "the sampler handle is not valid"),
    WEFT_STATUS(CL_INVALID_BINARY, "the driver refused the binary"),
    WEFT_STATUS(CL_INVALID_BUILD_OPTIONS, "the compiler refused an option"),
    WEFT_STATUS(CL_INVALID_PROGRAM, "the program handle is not valid"),
    WEFT_STATUS(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for this device"),
    WEFT_STATUS(CL_INVALID_KERNEL_NAME, "the program has no such kernel"),
    WEFT_STATUS(CL_INVALID_KERNEL_DEFINITION, "the kernel's signature differs between devices"),
    WEFT_STATUS(CL_INVALID_KERNEL, "the kernel handle is not valid"),
    WEFT_STATUS(CL_INVALID_ARG_INDEX, "the kernel has fewer parameters"),
    WEFT_STATUS(CL_INVALID_ARG_VALUE, "the argument does not suit its parameter"),
    WEFT_STATUS(CL_INVALID_ARG_SIZE, "the argument's size differs from its parameter's"),
    WEFT_STATUS(CL_INVALID_KERNEL_ARGS, "an argument is not set"),
    WEFT_STATUS(CL_INVALID_WORK_DIMENSION, "the device lacks that many dimensions"),
    WEFT_STATUS(CL_INVALID_WORK_GROUP_SIZE, "the kernel cannot run with this block",
                "try a smaller block"),
    WEFT_STATUS(CL_INVALID_WORK_ITEM_SIZE, "the block is too large along one dimension"),
    WEFT_STATUS(CL_INVALID_GLOBAL_OFFSET, "the range's offset is too large"),
    WEFT_STATUS(CL_INVALID_EVENT_WAIT_LIST, "an event to wait for is not valid"),
    WEFT_STATUS(CL_INVALID_EVENT, "the event handle is not valid"),
    WEFT_STATUS(CL_INVALID_OPERATION, "the driver does not allow this"),
    WEFT_STATUS(CL_INVALID_BUFFER_SIZE, "the buffer is too large"),
    WEFT_STATUS(CL_INVALID_GLOBAL_WORK_SIZE, "the range is too large"),
    WEFT_STATUS(CL_INVALID_PROPERTY, "a property is not valid"),
    WEFT_STATUS(CL_INVALID_IMAGE_DESCRIPTOR, "the image's description is not valid"),
    WEFT_STATUS(CL_INVALID_COMPILER_OPTIONS, "the compiler refused an option"),
    WEFT_STATUS(CL_INVALID_SPEC_ID, "the module has no such specialisation constant"),
    WEFT_STATUS(CL_PLATFORM_NOT_FOUND_KHR, "no OpenCL driver is installed", "run 'weft doctor'"),
};

#undef WEFT_STATUS

const StatusText* find_status(cl_int status) {
  const auto* found = std::ranges::find(status_texts, status, &StatusText::status);
  return found == std::end(status_texts) ? nullptr : found;
}

}  // namespace

std::string describe_status(cl_int status) {
  const StatusText* text = find_status(status);
  if (text == nullptr)
    return fmt::format("status {} (the vendor's own; often a fault in a kernel)", status);
  return fmt::format("{} ({})", text->name, text->meaning);
}

void throw_driver_error(cl_int status, std::string_view call, std::string_view doing) {
  check_has_loader();
  const StatusText* text = find_status(status);
  throw DriverError{status,
                    fmt::format("{} failed with {} while {}", call, describe_status(status), doing),
                    std::string{text == nullptr ? "" : text->advice}};
}

bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_OUT_OF_RESOURCES;
}

void check_has_loader() {
  if (const MissingLoader& missing = missing_loader())
    throw NoDeviceError{"no OpenCL device was found: " + missing.problem, missing.advice};
}

void check_not_forked() {
  if (is_forked()) {
    throw Error{"cannot use OpenCL in a process that was forked after OpenCL was first used",
                "fork before the first call to Weft, or exec a new program in the child, as "
                "Python's 'spawn' does"};
  }
}

}  // namespace weft::device
