image:
  type: [string, "null"]
  format: path
  default: null
  description: An Apptainer image that exists already, for `--profile slurm`. Otherwise it is built.
cluster:
  description: Your SLURM site. Nothing here changes a result, and `sinfo -o "%P %G %l"` lists the choices.
  properties:
    account: {type: [string, "null"], default: null}
    partition: {type: [string, "null"], default: null, description: "For CPU jobs. By default, the cluster's own default."}
    gpu_partition: {type: [string, "null"], default: null, description: "By default, the first that has the GPUs."}
    gpu_type: {type: [string, "null"], pattern: "^[A-Za-z0-9_.]+$", default: null, description: "Such as a100. By default, any."}
    request_gpu: {type: [boolean, "null"], default: null, description: "Whether model jobs ask for a GPU. By default they do, unless device is cpu."}
    max_minutes: {type: integer, minimum: 1, default: 1440, description: No job asks for more time.}
    memory_factor: {type: number, exclusiveMinimum: 0, default: 1, description: Scales the memory that every job asks for.}
    time_factor: {type: number, exclusiveMinimum: 0, default: 1, description: Scales the time that every job asks for.}
    image_base: {type: string, default: "docker://python:3.12-slim-bookworm", description: "What the image is built on: an address, or an image on disk."}
    squashfs_options: {type: [string, "null"], default: null, description: "For the build. `-comp zstd -Xcompression-level 1` is faster than the default, gzip."}
