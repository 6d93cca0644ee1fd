// plugin_host PLUGIN: loads and unloads it repeatedly, and sees that it leaves nothing behind.
// This program knows nothing of C++ or OpenCL.
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { warm_up_rounds = 3, rounds = 20, most_bytes_lost_a_round = 16 << 10 };

static void expect(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "expected: %s\n", what);
  _Exit(1);
}

static int count_entries(const char* path) {
  DIR* folder = opendir(path);
  expect(folder != NULL, path);
  int count = 0;
  while (readdir(folder) != NULL) ++count;
  closedir(folder);
  return count;
}

static void use(const char* path) {
  void* plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  expect(plugin != NULL, dlerror());
  int (*run_plugin)(void);
  *(void**)&run_plugin = dlsym(plugin, "run_plugin");
  expect(run_plugin != NULL && run_plugin() == 4, "the plug-in takes its four steps");
  dlclose(plugin);
  expect(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL, "the plug-in is unloaded");
  expect(dlopen("libweft.so.1", RTLD_NOW | RTLD_NOLOAD) == NULL, "Weft is unloaded");

  // A fork handler that stayed registered would now jump into nothing.
  const pid_t child = fork();
  if (child == 0) _exit(0);
  int status = -1;
  expect(waitpid(child, &status, 0) == child && status == 0, "a forked child lives");
}

int main(int argc, char** argv) {
  expect(argc == 2, "the path of a plug-in");
  for (int i = 0; i < warm_up_rounds; ++i) use(argv[1]);
  const int threads = count_entries("/proc/self/task"), files = count_entries("/proc/self/fd");
  const size_t heap = mallinfo2().uordblks;

  for (int i = 0; i < rounds; ++i) use(argv[1]);
  expect(count_entries("/proc/self/task") <= threads, "no thread is left");
  expect(count_entries("/proc/self/fd") <= files, "no file is left open");
  fprintf(stderr, "the heap went from %zu to %zu bytes\n", heap, mallinfo2().uordblks);
  expect(mallinfo2().uordblks <= heap + rounds * most_bytes_lost_a_round, "the heap stays flat");
  puts("unloaded");
  return 0;
}
