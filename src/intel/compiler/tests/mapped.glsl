float wave(float x) {
   return sin(x);
}
