# Lists the keysyms of X's headers for keysyms.txt, as "NAME HEX".
$1 == "#define" && $2 ~ /^(XF86)?XK_/ {
	sub(/XK_/, "", $2)
	if (sub(/^_EVDEVK\(0x/, "10081", $3)) sub(/\)/, "", $3)
	sub(/^0x0*/, "", $3)
	print $2, tolower($3)
}
