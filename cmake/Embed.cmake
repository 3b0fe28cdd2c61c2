# cmake -DFOLDER=... -DOUTPUT=... -P Embed.cmake: writes the page's styles and scripts as C.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*.css ${FOLDER}/*.js)
set(source "#include \"present/html/assets.h\"\n\nconst struct flp_asset flp_assets[] = {\n")
foreach(name ${names})
    file(READ ${FOLDER}/${name} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND source "    { \"${name}\", (const unsigned char[]){ ${bytes} 0 } },\n")
endforeach()
file(WRITE ${OUTPUT} "${source}    { 0 },\n};\n")
