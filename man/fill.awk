# FLOWPROF=COMMAND awk -f fill.awk flowprof.1.in: fills the page from that command's --help.

# Joins the pieces, since awks disagree on backslashes in gsub().
function replace(text, old, new,    at, done) {
    while ((at = index(text, old))) {
        done = done substr(text, 1, at - 1) new
        text = substr(text, at + length(old))
    }
    return done text
}

function roff(text) {
    text = replace(replace(replace(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq")
    while (match(text, /`[^`]+`/))
        text = substr(text, 1, RSTART - 1) "\\fB" substr(text, RSTART + 1, RLENGTH - 2) "\\fR" \
            substr(text, RSTART + RLENGTH)
    return "\\&" text
}

function trim(text) {
    sub(/^ +/, "", text)
    return text
}

# Stores what flowprof prints, and returns the number of lines.
function ask(arguments, lines,    command, count, line) {
    command = "\"$FLOWPROF\" " arguments
    while ((command | getline line) > 0)
        lines[++count] = line
    if (close(command) != 0 || count == 0)
        exit 1
    return count
}

# "  -o, --output FILE   write here"
function option(line,    tag, rest, words) {
    match(line, /--[a-z0-9-]+/)
    rest = substr(line, RSTART + RLENGTH)
    tag = "\\fB" roff(trim(substr(line, 1, RSTART + RLENGTH - 1))) "\\fR"
    if (rest ~ /^ [^ ]/ && split(rest, words, " ")) {
        tag = tag " \\fI" roff(words[1]) "\\fR"
        rest = substr(rest, 2 + length(words[1]))
    }
    print ".TP\n" tag "\n" roff(trim(rest))
}

# "  name   what it is"
function row(line,    words) {
    split(line, words, " ")
    print ".TP\n\\fB" roff(words[1]) "\\fR\n" roff(trim(substr(line, 3 + length(words[1]))))
}

function describe(name,    lines, count, i, line) {
    count = ask(name " --help", lines)
    print ".SS " name
    for (i = 1; i <= count; i++) {
        line = lines[i]
        if (line == "")
            continue
        if (sub(/^Usage: /, "", line))
            print "\\fB" roff(line) "\\fR"
        else if (line ~ /^  (-., |    )--/)
            option(line)
        else if (line ~ /^  [a-z][a-z-]*  /)
            row(line)
        else if (line ~ /^  [^ ]/)
            print ".IP\n.EX\n" roff(trim(line)) "\n.EE"
        else
            print (lines[i - 1] == "" ? ".PP\n" : "") roff(trim(line))
    }
}

function describe_all(    lines, count, i, words) {
    count = ask("--help", lines)
    for (i = 1; i <= count; i++)
        if (lines[i] ~ /^  [a-z]+  / && split(lines[i], words, " "))
            describe(words[1])
}

BEGIN { ask("--version", version) }
$0 == "@COMMANDS@" { describe_all(); next }
{ print replace($0, "@VERSION@", version[1]) }
