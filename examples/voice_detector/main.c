/* Streams 16-bit sound at 16 kHz through Silero VAD, and prints the chance of speech for each 32 ms.

     pip download --quiet --no-deps silero-vad==6.2.3 -d build/silero
     python -m zipfile -e build/silero/silero_vad-6.2.3-py3-none-any.whl build/silero
     mindcc build build/silero/silero_vad/data/silero_vad.onnx --name vad --kind static --threads 1 -o build/silero/libvad.a --state state=stateN --shape input=1,576 --shape state=2,1,128
     cc -O2 examples/voice_detector/main.c -Ibuild/silero build/silero/libvad.a -lm -o build/voice_detector

   Then: arecord -q -f S16_LE -r 16000 -t raw | build/voice_detector */
#include <stdio.h>
#include <string.h>

#include "vad.h"

enum { STEP = 512, OVERLAP = 64 };

static unsigned char memory[VAD_MEMORY_BYTES];

int main(void) {
  vad_model *model = vad_open(memory, sizeof memory, 1);
  const int64_t rate = 16000;
  int16_t samples[STEP];
  float window[OVERLAP + STEP] = {0}, chance;
  while (fread(samples, sizeof samples, 1, stdin)) {
    memcpy(window, window + STEP, OVERLAP * sizeof *window);
    for (int i = 0; i < STEP; i++) window[OVERLAP + i] = (float)samples[i] / 32768;
    const int status = vad_run(model, window, &rate, &chance);
    if (status) return fprintf(stderr, "%s\n", vad_strerror(status)), 1;
    printf("%.4f\n", chance);
  }
  vad_close(model);
  return 0;
}
