// Replacing and removing a file that others have open. NTFS does both since Windows 10 1709, if it
// is asked for POSIX semantics. FAT, many shares and Wine refuse the first and leave the name taken
// after the second, but let the file be renamed. So there it is moved aside first.
#include <cstring>
#include <vector>

#include "base/folder.hpp"
#include "base/windows/file.hpp"

namespace weft::base {
namespace {

// FileDispositionInfoEx and FileRenameInfoEx, which older headers lack, and their flags.
const auto disposition_with_flags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);
const auto rename_with_flags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
constexpr DWORD keep_target = 0;
constexpr DWORD replace_target = 1;
constexpr DWORD delete_file = 1;
constexpr DWORD posix_semantics = 2;

DWORD set_information(const Descriptor& file, FILE_INFO_BY_HANDLE_CLASS kind, void* information,
                      std::size_t bytes) {
  return ::SetFileInformationByHandle(handle_of(file), kind, information, static_cast<DWORD>(bytes))
             ? 0
             : ::GetLastError();
}

DWORD set_name(const Descriptor& file, const std::filesystem::path& target, DWORD flags) {
  const std::wstring name = to_long_path(target);
  const auto name_bytes = static_cast<DWORD>(name.size() * sizeof(wchar_t));
  std::vector<std::byte> request(sizeof(FILE_RENAME_INFO) + name_bytes);
  std::memcpy(request.data(), &flags, sizeof flags);
  std::memcpy(&request[offsetof(FILE_RENAME_INFO, FileNameLength)], &name_bytes, sizeof name_bytes);
  std::memcpy(&request[offsetof(FILE_RENAME_INFO, FileName)], name.data(), name_bytes);
  const auto kind = (flags & posix_semantics) != 0 ? rename_with_flags : FileRenameInfo;
  return set_information(file, kind, request.data(), request.size());
}

DWORD delete_when_closed(const Descriptor& file) {
  FILE_DISPOSITION_INFO disposition{TRUE};
  return set_information(file, FileDispositionInfo, &disposition, sizeof disposition);
}

/// Frees the name of `file` for the sake of `step`, and gives it back if that fails.
template <class Step>
DWORD with_name_freed(const Descriptor& file, const std::filesystem::path& path, Step step) {
  const auto aside = path.parent_path() / (std::string{set_aside_prefix} + unique_name());
  if (const DWORD code = set_name(file, aside, keep_target)) return code;
  const DWORD code = step();
  // If yet another file has taken the name meanwhile, this one has been replaced.
  if (code == 0 || set_name(file, path, keep_target) == ERROR_ALREADY_EXISTS)
    delete_when_closed(file);
  return code;
}

}  // namespace

DWORD move_over(const Descriptor& file, const std::filesystem::path& target) {
  if (set_name(file, target, replace_target | posix_semantics) == 0) return 0;
  const auto replace = [&] { return set_name(file, target, replace_target); };
  return retry_while_in_use([&] {
    const DWORD code = replace();
    if (code != ERROR_ACCESS_DENIED) return code;
    const Descriptor old =
        open_path(target, DELETE | rights_to_examine, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
    // Another writer may be doing the same, so any failure here is worth another try.
    const bool is_done =
        old && !status_of(old).is_folder() && with_name_freed(old, target, replace) == 0;
    return is_done ? 0 : code;
  });
}

DWORD remove_name(const Descriptor& file, const std::filesystem::path& path) {
  DWORD flags = delete_file | posix_semantics;
  if (set_information(file, disposition_with_flags, &flags, sizeof flags) == 0) return 0;
  if (status_of(file).is_folder()) return delete_when_closed(file);
  return with_name_freed(file, path, [&] { return delete_when_closed(file); });
}

}  // namespace weft::base
