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

// Version is a Vulkan version in Vulkan's own packing.
type Version uint32

// The versions that matter here. Instances ask for Version13, so no Adapter reports more.
const (
	Version11 Version = 1<<22 | 1<<12
	Version12 Version = 1<<22 | 2<<12
	Version13 Version = 1<<22 | 3<<12
)

// Minor returns the 3 of 1.3.
func (v Version) Minor() int { return int(v >> 12 & 0x3ff) }

// Adapter describes a physical device.
type Adapter struct {
	Name      string
	Kind      Kind
	Driver    string // name and version
	Version   Version
	UUID      [16]byte
	CacheUUID [16]byte // equal where pipeline caches can be exchanged
	Memory    int64    // bytes of the largest heap on the device
	Presents  bool     // it can show frames in the instance's window

	MaxBuffer    int64 // bytes of one storage buffer
	SharedMemory int   // bytes a workgroup

	Lanes, MinLanes, MaxLanes int  // subgroup sizes: the default and the range
	LaneControl               bool // a compute pipeline can require a subgroup size, with full subgroups

	Float16             bool
	RoundEven16         bool // RoundingModeRTE at that width
	RoundEven32         bool
	IndependentRounding bool // the 32-bit rounding mode may differ from the others
	MemoryModel         bool

	Matrices          []MatrixShape // cooperative matrix products in one subgroup
	MatrixConversions bool          // VK_NV_cooperative_matrix2 turns sums into operands
	Float8            bool          // E4M3 in shaders and in cooperative matrices
}

// MatrixShape is an MxK by KxN product.
type MatrixShape struct {
	M, N, K int
	Float8  bool // the operands are E4M3 and not f16
	Half    bool // the sums are f16 and not f32
}
