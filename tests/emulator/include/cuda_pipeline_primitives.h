// The emulator declares the copies to shared memory with the rest of the runtime.
#pragma once

#include <cuda_runtime.h>
