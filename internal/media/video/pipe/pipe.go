// Package pipe moves raw frames through pipes as quickly as the system allows.
package pipe
