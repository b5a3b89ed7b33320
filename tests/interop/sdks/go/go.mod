module sdks

go 1.24

require tenon v0.0.0

replace tenon => ../../../../sdk/go
