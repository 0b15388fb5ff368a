package scene

import "strings"

// glyphs is a stroke font on a grid 4 wide and 6 high. A word is one stroke: pairs of digits, x then y.
var glyphs = map[rune]string{
	'A': "062046 1434", 'B': "06003041423303 3344453606", 'C': "4130100105163645", 'D': "00304145360600",
	'E': "40000646 0333", 'F': "400006 0333", 'G': "41301001051636454323", 'H': "0006 4046 0343",
	'I': "1030 2026 1636", 'J': "4045361605", 'K': "0006 4004 1346", 'L': "000646", 'M': "0600234046",
	'N': "06004640", 'O': "100105163645413010", 'P': "06003041423303", 'Q': "100105163645413010 2446",
	'R': "06003041423303 2346", 'S': "413010010213334445361605", 'T': "0040 2026", 'U': "000516364540",
	'V': "002640", 'W': "0016223640", 'X': "0046 4006", 'Y': "002340 2326", 'Z': "00400646",
	'0': "100105163645413010 2323", '1': "112026 1636", '2': "01103041420646", '3': "01103041423323 334445361605",
	'4': "36300444", '5': "400002324345361605", '6': "30100105163645443303", '7': "004016",
	'8': "13020110304142331304051636454433", '9': "16364541301001021343",
	'.': "2626", ':': "2222 2525", '-': "1333", '/': "1630",
}

// glyphAdvance is in grid steps.
const glyphAdvance = 6

// text writes capitals centred on x with their top at y; step is the size of the font's grid in texels.
func (c *canvas) text(x, y, step int, ink colour, words string) {
	x -= (len(words)*glyphAdvance - 2) * step / 2
	for i, letter := range words {
		for stroke := range strings.FieldsSeq(glyphs[letter]) {
			point := func(k int) (int, int) {
				return x + (i*glyphAdvance+int(stroke[k]-'0'))*step, y + int(stroke[k+1]-'0')*step
			}
			for k := 0; k+2 < len(stroke); k += 2 {
				x0, y0 := point(k)
				x1, y1 := point(k + 2)
				c.line(x0, y0, x1, y1, step, ink)
			}
		}
	}
}
