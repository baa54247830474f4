# A program that links this also links a CUDA back end: the real, absent or emulated one.
teravox_library(teravox_gpu_client SELF_REGISTERING SOURCES *.cpp steps/*.cpp
  PUBLIC teravox_transport teravox_host PRIVATE teravox_fits teravox_cpu teravox_conformance)
