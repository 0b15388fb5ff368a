package tiffdir

// Tag names a field. The numbers are those of TIFF 6.0 and EXIF 2.3.
type Tag uint16

// The tags that say how pixels are stored.
const (
	SubfileType         Tag = 254
	Width               Tag = 256
	Height              Tag = 257
	BitsPerSample       Tag = 258
	Compression         Tag = 259
	Photometric         Tag = 262
	FillOrder           Tag = 266
	StripOffsets        Tag = 273
	SamplesPerPixel     Tag = 277
	RowsPerStrip        Tag = 278
	StripByteCounts     Tag = 279
	Planar              Tag = 284
	Group3Options       Tag = 292
	Group4Options       Tag = 293
	Predictor           Tag = 317
	ColourMap           Tag = 320
	TileWidth           Tag = 322
	TileHeight          Tag = 323
	TileOffsets         Tag = 324
	TileByteCounts      Tag = 325
	SubDirectories      Tag = 330
	InkSet              Tag = 332
	ExtraSamples        Tag = 338
	SampleFormat        Tag = 339
	JPEGTables          Tag = 347
	FirstOldJPEGTag     Tag = 512
	OldJPEGOffset       Tag = 513
	LastOldJPEGTag      Tag = 521
	YCbCrCoefficients   Tag = 529
	YCbCrSubsampling    Tag = 530
	YCbCrPositioning    Tag = 531
	ReferenceBlackWhite Tag = 532
	DNGVersion          Tag = 50706
)

// The tags that say something about the picture.
const (
	Description    Tag = 270
	Orientation    Tag = 274
	XResolution    Tag = 282
	YResolution    Tag = 283
	ResolutionUnit Tag = 296
	Software       Tag = 305
	XMP            Tag = 700
	IPTC           Tag = 33723
	Photoshop      Tag = 34377
	EXIF           Tag = 34665 // leads to a directory
	Profile        Tag = 34675
	GeoKeys        Tag = 34735
	GPS            Tag = 34853 // leads to a directory
)

// Tags of the directory that EXIF leads to.
const (
	SubjectArea           Tag = 0x9214
	MakerNote             Tag = 0x927c
	ColourSpace           Tag = 0xa001
	PixelWidth            Tag = 0xa002
	PixelHeight           Tag = 0xa003
	Interoperability      Tag = 0xa005 // leads to a directory
	FocalPlaneXResolution Tag = 0xa20e
	FocalPlaneYResolution Tag = 0xa20f
	SubjectLocation       Tag = 0xa214
)

// Tags of the directory that Interoperability leads to.
const (
	InteroperabilityIndex Tag = 1
	RelatedWidth          Tag = 0x1001
	RelatedHeight         Tag = 0x1002
)
