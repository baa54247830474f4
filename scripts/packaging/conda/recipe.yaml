# scripts/conda_packages.sh builds this recipe, and gives it the project's version.
context:
  version: ${{ env.get("TERAVOX_VERSION") }}

recipe:
  name: teravox
  version: ${{ version }}

source:
  path: ../../..

outputs:
  - package:
      name: teravox-programs
    build:
      script:
        file: build_programs.sh
        env:
          CCACHE_DIR: ${{ env.get("CCACHE_DIR", default="ccache") }}
          TERAVOX_CMAKE_OPTIONS: ${{ env.get("TERAVOX_CMAKE_OPTIONS", default="") }}
    requirements:
      build:
        - ${{ compiler("c") }}
        - ${{ compiler("cxx") }}
        - ${{ compiler("cuda") }}
        - ${{ stdlib("c") }}
        - ccache
        - cmake >=3.25
        - ninja
        - pip
        - pkg-config
        - python 3.12.*
      host:
        - cfitsio
        - cli11
        - expat
        - fmt
        - giflib
        - hdf5 * nompi*
        - libboost-headers
        - libgl-devel
        - libhwy
        - libjpeg-turbo
        - libpng
        - libprotobuf
        - nlohmann_json
        - openmpi >=5
        - openssl
        - qt6-main
        - spdlog >=1.15
        - tbb-devel
        - utfcpp
        - wcslib >=8
        - yaml-cpp
        - zlib
        - zstd
      # CUDA's runtime is linked statically, so the package installs whatever the driver is.
      ignore_run_exports:
        by_name: [cuda-version]
    tests:
      - script:
          - teravox make-cube -o cube.fits --shape 48,40,32
          - teravox median cube.fits --mad
          - teravox view cube.fits --screenshot window.png
    about:
      summary: The command line, the MPI service and the desktop viewer of Teravox
      license: BSD-3-Clause
      license_file: [LICENSE, erfa/ERFA_LICENSE]

  # This is a package of its own, so that one build of the programs serves every Python.
  - package:
      name: teravox
    build:
      noarch: python
      script: python -m pip install --no-deps --no-build-isolation viewer/python/
    requirements:
      host: [grpcio-tools, hatchling, pip, python 3.12.*]
      run:
        - ${{ pin_subpackage("teravox-programs", lower_bound="x.x.x", upper_bound="x.x.x") }}
        - astropy-base >=5.2
        - numpy >=1.24
        - protobuf >=4.21
        - python >=3.11
    tests:
      - python:
          imports: [teravox]
    about:
      summary: Exact statistics and 3D views of radio cubes of any size
      license: BSD-3-Clause
      license_file: LICENSE
