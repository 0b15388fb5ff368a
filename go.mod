module twofold

go 1.26.0

require (
	github.com/andybalholm/brotli v1.2.8
	github.com/go-gl/glfw/v3.3/glfw v0.0.0-20260823155953-d41da22a9587
	github.com/google/shlex v0.0.0-20191202100458-e7afc7fbc510
	github.com/hhrutter/tiff v1.0.8
	github.com/klauspost/compress v1.20.5
	github.com/kovidgoyal/imaging v1.9.0
	github.com/spf13/pflag v1.1.0
	golang.org/x/image v0.49.0
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.48.0
)

require (
	github.com/kovidgoyal/go-parallel v1.1.1 // indirect
	golang.org/x/text v0.45.0 // indirect
)
