module twofold

go 1.26
