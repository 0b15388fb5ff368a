module example

go 1.26.0

require twofold v0.0.0

replace twofold => ../..
