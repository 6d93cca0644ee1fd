kernel void report(int n, float x) {
  printf("%d %x %ld %c %.2f %s \\ 100%%\n", n, n, (long)n, 'f' + n, x, "\"quoted\"?\?/");
  printf("%v2hld %.1v2hlf\n", (int2)(n, 1), (float2)(x, 1));
  if (n < 0) printf("negative\n");
}
