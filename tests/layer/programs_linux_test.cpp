// Real programs, where they are installed. `.ci/programs` installs them all, and runs the long
// form.
#include "fixture.hpp"

namespace weft::test {
namespace {

bool runs(std::vector<std::string> command) {
  command.insert(command.begin(), "env");
  return run(command).status == 0;
}

/// Debian's, unless WEFT_TEST_PYTHON names another.
std::string python() {
  return base::environment("WEFT_TEST_PYTHON").value_or("/usr/bin/python3");
}

/// Gives the output, which is the same at a miss and at a hit.
std::string check_cached(const Bench& bench, const std::vector<std::string>& command,
                         bool is_steady = true) {
  const Outcome miss = bench.exec(command);
  const Outcome hit = bench.exec(command, {"--json"});
  CHECK(miss.status == 0);
  CHECK(hit.status == 0);
  CHECK_CONTAINS(miss.err, "compiled");
  CHECK_CONTAINS(hit.err, R"("misses":0,"uncached":0,"failures":0)");
  CHECK(hit.err.find(R"("hits":0)") == std::string::npos);
  if (is_steady) CHECK(hit.out == miss.out);
  return hit.out;
}

}  // namespace

TEST_CASE("ffmpeg gives the same picture") {
  SKIP_UNLESS(runs({"ffmpeg", "-version"}), "ffmpeg is not installed");
  const Bench bench;
  const std::vector<std::string> command{
      "ffmpeg",
      "-nostdin",
      "-v",
      "error",
      "-init_hw_device",
      "opencl=d:0.0",
      "-filter_hw_device",
      "d",
      "-f",
      "lavfi",
      "-i",
      "testsrc=duration=0.1",
      "-vf",
      "format=yuv420p,hwupload,transpose_opencl,hwdownload,format=yuv420p",
      "-f",
      "md5",
      "-"};
  const std::string checksum = check_cached(bench, command);
  CHECK(checksum.starts_with("MD5="));
  CHECK(checksum == bench.run_here(command).out);
}

TEST_CASE("PyOpenCL sees the edit of a header") {
  SKIP_UNLESS(runs({python(), "-c", "import pyopencl"}), "PyOpenCL is not installed");
  Bench bench;
  bench.write("inc/value.h", "#define VALUE 3");
  const std::vector<std::string> command{python(), "-c", R"(
import numpy, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
source = '#include "value.h"\nkernel void put(global int* x) { *x = VALUE; }'
result = numpy.zeros(1, numpy.int32)
buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, result.nbytes)
cl.Program(context, source).build("-I inc").put(queue, (1,), None, buffer)
cl.enqueue_copy(queue, result, buffer)
print(result[0]))"};
  bench.environment.emplace_back("PYOPENCL_NO_CACHE=1");
  CHECK(check_cached(bench, command) == "3\n");
  bench.write("inc/value.h", "#define VALUE 4");
  CHECK(bench.exec(command).out == "4\n");
}

TEST_CASE("clpeak launches what came from the cache") {
  SKIP_UNLESS(long_form() && runs({"clpeak", "--version"}),
              "it is long, or clpeak is not installed");
  // By itself too, it fails at a platform without devices.
  CHECK_CONTAINS(check_cached(Bench{}, {"clpeak", "-p", "0", "--kernel-latency"}, false),
                 "Kernel launch latency");
}

TEST_CASE("OpenCV loads the binaries that it got from a hit") {
  SKIP_UNLESS(long_form() && runs({"/usr/bin/python3", "-c", "import cv2"}),
              "it is long, or OpenCV is not installed");
  Bench bench;
  bench.environment.insert(bench.environment.end(),
                           {"OPENCV_OPENCL_DEVICE=:CPU:", "OPENCV_OPENCL_CACHE_ENABLE=0"});
  const std::vector<std::string> command{"/usr/bin/python3", "-c", R"(
import cv2, hashlib, numpy
picture = cv2.UMat((numpy.arange(64 * 64 * 3) % 251).astype(numpy.uint8).reshape(64, 64, 3))
print(hashlib.md5(cv2.blur(cv2.flip(picture, 1), (5, 5)).get()).hexdigest()))"};
  const std::string checksum = check_cached(bench, command);

  bench.environment.back() = "OPENCV_OPENCL_CACHE_DIR=" + std::string{bench / "own"};
  CHECK_CONTAINS(bench.exec(command).err, "from the cache");
  CHECK(bench.run_here(command).out == checksum);
}

TEST_CASE("hashcat's compilations and links are cached") {
  SKIP_UNLESS(long_form() && runs({"hashcat", "--version"}),
              "it is long, or hashcat is not installed");
  Bench bench;
  bench.environment.insert(bench.environment.end(),
                           {"XDG_CACHE_HOME=" + std::string{bench / "own"},
                            "XDG_DATA_HOME=" + std::string{bench / "own"}});
  // The MD5 of "ab". Each run starts without hashcat's own binaries.
  const char* script =
      "rm -rf own/hashcat; exec hashcat --quiet --potfile-disable -O -m 0 -a 3 "
      "-D 1,2 187ef4436122d1cc2f40dc2b92f0eba0 '?l?l'";
  CHECK_CONTAINS(check_cached(bench, {"sh", "-c", script}), "187ef4436122d1cc2f40dc2b92f0eba0:ab");
}

}  // namespace weft::test
