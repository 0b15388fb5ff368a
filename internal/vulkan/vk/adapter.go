package vk

// Kind is a VkPhysicalDeviceType.
type Kind int

// The kinds of device.
const (
	Other Kind = iota
	Integrated
	Discrete
	Virtual
	Software
)

func (k Kind) String() string {
	if k < Other || k > Software {
		k = Other
	}
	return [...]string{"other", "integrated", "discrete", "virtual", "software"}[k]
}

// Version is a Vulkan version in Vulkan's own packing:
//
//	bit  31     29 28     22 21     12 11      0
//	    | variant |  major  |  minor  |  patch  |
type Version uint32

// The versions that matter here. Instances ask for Version13, so no Adapter reports more.
const (
	Version11 Version = 1<<22 | 1<<12
	Version12 Version = 1<<22 | 2<<12
	Version13 Version = 1<<22 | 3<<12
)

// Minor returns the 3 of 1.3.
func (v Version) Minor() int { return int(v >> 12 & 0x3ff) }

// Vendor is the PCI number of a device's maker.
type Vendor uint32

// NVIDIA is the one vendor that a kernel is written for.
const NVIDIA Vendor = 0x10de

// Adapter describes a physical device.
type Adapter struct {
	Name      string
	Vendor    Vendor
	Kind      Kind
	Driver    string // name and version
	Version   Version
	UUID      [16]byte
	CacheUUID [16]byte // equal where pipeline caches can be exchanged
	Memory    int64    // bytes of the largest heap on the device
	Presents  bool     // it can show frames in the instance's window

	MaxBuffer    int64 // bytes of one storage buffer
	SharedMemory int   // bytes a workgroup

	// A compute shader can count on full subgroups of any power of two in this range. Both are 0 if it cannot.
	MinLanes, MaxLanes int

	Float16             bool
	Int8                bool
	DotProducts         bool // of four 8-bit integers
	RoundEven16         bool // RoundingModeRTE at that width
	RoundEven32         bool
	IndependentRounding bool // the 32-bit rounding mode may differ from the others
	MemoryModel         bool

	Matrices []MatrixShape // cooperative matrix products in one subgroup
}

// MatrixShape is a product of an MxK and a KxN matrix, added to sums of 32 bits.
type MatrixShape struct {
	M, N, K  int
	Operands Element
}

// Element is the type of a matrix product's operands.
type Element int

// The types that kernels multiply. Floats have f32 sums, and signed bytes have signed 32-bit ones.
const (
	Float16 Element = iota + 1
	E4M3
	Int8
)

func (e Element) String() string {
	return [...]string{Float16: "half-precision", E4M3: "E4M3", Int8: "8-bit integer"}[e]
}
