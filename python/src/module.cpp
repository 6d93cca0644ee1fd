#include "bindings.hpp"

namespace weftcl {
namespace {

template <class... Details>
void raise_error(const char* type_name, const weft::Error& error, const Details&... details) {
  const nb::object type = nb::module_::import_("weftcl._errors").attr(type_name);
  PyErr_SetObject(type.ptr(), type(weft::printable(error.what()), details...).ptr());
}

nb::list diagnostics_of(const weft::BuildRecord& record) {
  nb::list diagnostics;
  for (const weft::Diagnostic& each : record.diagnostics) {
    diagnostics.append(nb::make_tuple(to_string(each.severity), weft::printable(each.file),
                                      each.line, each.column, weft::printable(each.message),
                                      weft::printable(each.source_line)));
  }
  return diagnostics;
}

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const weft::BuildError& error) {
    raise_error("BuildError", error, diagnostics_of(error.record()),
                weft::printable(error.record().log));
  } catch (const weft::InvalidArgument& error) {
    raise_error("InvalidArgument", error);
  } catch (const weft::FileError& error) {
    raise_error("FileError", error);
  } catch (const weft::NoDeviceError& error) {
    raise_error("NoDeviceError", error);
  } catch (const weft::KernelError& error) {
    raise_error("KernelError", error);
  } catch (const weft::DriverError& error) {
    raise_error("DriverError", error, error.code());
  } catch (const weft::Error& error) {
    raise_error("Error", error);
  }
}

}  // namespace
}  // namespace weftcl

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // A daemon thread's arrays are rightly alive at the exit.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(weftcl::translate);
  module.attr("version") = weft::version();
  weftcl::bind_threads(module);
  weftcl::bind_devices(module);
  weftcl::bind_arrays(module);
  weftcl::bind_transfers(module);
  weftcl::bind_tapes(module);
  weftcl::bind_suite(module);
  weftcl::bind_kernels(module);
}
