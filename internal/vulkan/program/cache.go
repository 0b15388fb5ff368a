package program

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"twofold/internal/media/atomicfile"
)

// maxCacheBytes starts a cache afresh once the shaders of past releases have piled up in it.
const maxCacheBytes = 64 << 20

// diskCache keeps a pipeline cache between runs, behind a checksum, since drivers crash on damaged ones. It only
// saves time, so nothing that goes wrong with it is an error. The file is:
//
//	| CRC-32 of the rest, little-endian | the driver's data |
type diskCache struct {
	path   string // empty if the user has no cache folder
	stored int    // the size of the cache in the file
}

func openCache(name string) *diskCache {
	folder, err := os.UserCacheDir()
	if err != nil {
		return &diskCache{}
	}
	return &diskCache{path: filepath.Join(folder, "twofold", name+".pipelines")}
}

func (c *diskCache) load() []byte {
	if info, err := os.Stat(c.path); err != nil || info.Size() > maxCacheBytes {
		return nil
	}
	file, err := os.ReadFile(c.path)
	if err != nil || len(file) < crc32.Size {
		return nil
	}
	data := file[crc32.Size:]
	if binary.LittleEndian.Uint32(file) != crc32.ChecksumIEEE(data) {
		return nil
	}
	c.stored = len(data)
	return data
}

// save writes the cache if it has grown.
func (c *diskCache) save(data []byte) {
	if c.path == "" || len(data) <= c.stored || os.MkdirAll(filepath.Dir(c.path), 0o700) != nil {
		return
	}
	c.stored = len(data)
	_ = atomicfile.Write(c.path, func(w io.Writer) error {
		_, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)), data...))
		return err
	})
}
