// Runs SQL over a trace in the WebAssembly build of Perfetto's trace processor.
//     node query.js ENGINE_FOLDER TRACE SQL...
// Prints a JSON array of cells for each query. Field numbers are those of trace_processor.proto.
import fs from 'node:fs';
import v8 from 'node:v8';
import vm from 'node:vm';

const [engine, trace, ...queries] = process.argv.slice(2);

function varint(value) {
    const low = value % 128, rest = Math.floor(value / 128);
    return rest ? [low + 128, ...varint(rest)] : [low];
}

function field(number, value) {
    return typeof value === 'number'
        ? Buffer.from([...varint(number * 8), ...varint(value)])
        : Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(value.length)]), value]);
}

// The delimited fields at the end of a path of field numbers. Replies have no fixed-size fields.
function select(message, number, ...path) {
    const found = [];
    let at = 0;
    const next = () => (message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * next());
    while (at < message.length) {
        const key = next(), value = next();
        if (key % 8 === 2 && key >> 3 === number)
            found.push(message.subarray(at, at + value));
        at += key % 8 === 2 ? value : 0;
    }
    return path.length ? found.flatMap(inner => select(inner, ...path)) : found;
}

function connect(bridge) {
    let sequence = 0, replies;
    const port = { postMessage: reply => replies.push(Buffer.from(reply)) };
    bridge.initialize(port);
    return (method, ...rest) => {
        replies = [];
        const request = Buffer.concat([field(1, sequence++), field(2, method), ...rest]);
        port.onmessage({ data: field(1, request) });
        return Buffer.concat(replies);
    };
}

function check(errors) {
    if (errors.some(error => error.length))
        throw new Error(errors.join());
}

function run(call) {
    const APPEND = 1, FINALIZE = 2, QUERY = 3;
    check(select(call(APPEND, field(101, fs.readFileSync(trace))), 1, 201, 2));
    call(FINALIZE);
    for (const sql of queries) {
        const reply = call(QUERY, field(103, field(1, Buffer.from(sql))));
        check(select(reply, 1, 203, 2));
        // Each query gives one column of text, so the cells need no further decoding.
        const cells = String(Buffer.concat(select(reply, 1, 203, 3, 5))).split('\0').slice(0, -1);
        console.log(JSON.stringify(cells));
    }
}

// The bundle expects to be a web worker, and to fetch its code.
v8.setFlagsFromString('--liftoff-only');
globalThis.self = globalThis;
globalThis.location = { href: 'file:///' };
globalThis.importScripts = () => {};
globalThis.XMLHttpRequest = class {
    open() {}
    send() {
        this.response = fs.readFileSync(`${engine}/trace_processor.wasm`);
    }
};
vm.runInThisContext(fs.readFileSync(`${engine}/engine_bundle.js`, 'utf8')
                        .replace('const wasmBridge =', '$& globalThis.bridge ='));
globalThis.bridge.whenInitialized.then(() => run(connect(globalThis.bridge)));
