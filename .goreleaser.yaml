version: 2
project_name: tutti

builds:
  - main: ./cmd/tutti
    env: [CGO_ENABLED=0]
    # The version comes from the tag, which the go command stamps in.
    flags: [-trimpath, -buildvcs=true, -pgo=cmd/tutti/cpu.pgo]
    ldflags: [-s -w]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files: [LICENSE, README.md, docs/*.md, docs/*.png, docs/*.svg, examples, schemas]

checksum:
  name_template: checksums.txt

changelog:
  disable: true
