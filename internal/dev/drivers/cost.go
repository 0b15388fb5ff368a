package drivers

// Cost is the figures that every driver has under some name. One that this driver does not give is nil.
type Cost struct {
	Registers *int `json:"registers,omitempty"`
	// Spills counts what did not fit the registers: values on AMD's driver, and instructions that store them on others.
	Spills    *int `json:"spills,omitempty"`
	CodeBytes *int `json:"code_bytes,omitempty"`
}

// costOf knows the names that the drivers RADV, ANV, NVK and NVIDIA's own use, in that order.
func costOf(figures map[string]float64) Cost {
	sum := func(names ...string) (total *int) {
		for _, name := range names {
			value, given := figures[name]
			if !given {
				continue
			}
			if total == nil {
				total = new(0)
			}
			*total += int(value)
		}
		return total
	}
	return Cost{
		Registers: sum("VGPRs", "Max live registers", "Number of GPRs", "Register Count"),
		Spills:    sum("Spilled VGPRs", "Spilled SGPRs", "Spills", "Spills to memory", "Spills to reg"),
		CodeBytes: sum("Code size", "Binary Size"),
	}
}
