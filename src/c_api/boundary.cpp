#include "c_api/boundary.hpp"

#include <algorithm>
#include <array>
#include <new>

#include <fmt/core.h>

#include "device/opencl.hpp"
#include "runtime/queue.hpp"

namespace weft::c_api {
namespace {

/// Of a fixed size, so that noting a failure cannot fail. And a thread's object with a destructor
/// would keep the library from being unloaded.
struct Failure {
  std::array<char, 8192> message;
  std::int32_t driver_code;
};

thread_local Failure last_failure{};

weft_status note(weft_status status, std::string_view function, std::string_view text,
                 std::int32_t driver_code = 0) {
  constexpr std::string_view ellipsis = "...";
  const std::string_view colon = function.empty() ? "" : ": ";
  const std::size_t room =
      last_failure.message.size() - function.size() - colon.size() - ellipsis.size() - 1;
  std::size_t kept = std::min(text.size(), room);
  while (kept > 0 && kept < text.size() && (text[kept] & 0xc0) == 0x80)
    --kept;  // Whole characters.

  char* end = last_failure.message.data();
  for (const std::string_view part :
       {function, colon, text.substr(0, kept), kept < text.size() ? ellipsis : ""}) {
    end = std::ranges::copy(part, end).out;
  }
  *end = '\0';
  last_failure.driver_code = driver_code;
  return status;
}

}  // namespace

weft_status report_exception(const char* function) noexcept {
  try {
    throw;
  } catch (const Reported& failure) {
    return failure.status;
  } catch (const Misuse& error) {
    return note(WEFT_INVALID_ARGUMENT, function, error.what());
  } catch (const InvalidArgument& error) {
    return note(WEFT_INVALID_ARGUMENT, {}, error.what());
  } catch (const BuildError& error) {
    return note(WEFT_BUILD_ERROR, {}, error.what());
  } catch (const FileError& error) {
    return note(WEFT_FILE_ERROR, {}, error.what());
  } catch (const NoDeviceError& error) {
    return note(WEFT_NO_DEVICE_ERROR, {}, error.what());
  } catch (const KernelError& error) {
    return note(WEFT_KERNEL_ERROR, {}, error.what());
  } catch (const DriverError& error) {
    return note(WEFT_DRIVER_ERROR, {}, error.what(), error.code());
  } catch (const std::bad_alloc&) {
    return note(WEFT_OUT_OF_HOST_MEMORY, function, "the host is out of memory");
  } catch (const std::exception& error) {
    return note(WEFT_OTHER_ERROR, function, error.what());
  } catch (...) {
    return note(WEFT_OTHER_ERROR, function, "an exception of an unknown type was thrown");
  }
}

void refuse_null(std::string_view name) {
  throw Misuse{fmt::format("'{}' is null", name)};
}

cl_event export_event(Queue& queue, const Event& event) {
  if (queue.state()->captures.current() != nullptr) return nullptr;
  const Event real = event.native() != nullptr ? event : queue.mark();
  device::check(clRetainEvent(real.native()), "clRetainEvent", "handing an event over");
  return real.native();
}

}  // namespace weft::c_api

const char* weft_error_message() {
  return weft::c_api::last_failure.message.data();
}

std::int32_t weft_error_driver_code() {
  return weft::c_api::last_failure.driver_code;
}

const char* weft_version() {
  return WEFT_VERSION;
}
