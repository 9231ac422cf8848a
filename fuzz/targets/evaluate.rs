//! Programs that always parse, though few are valid: each byte picks a production of a grammar.
#![no_main]

mod common;

/// `%` stands for a type, `#` for a value, `@` for a name and `~` for a member.
const DECLARATIONS: &str = r#"type @ = %
type @<T, U = %> = %
type @<T extends %, U extends keyof T = keyof T> = %
interface @ { ~; ~ }
interface @<T = %> extends @<%> { ~ }
interface @ extends @, @ { ~ }
class @<T = 1> extends @ { a = #; readonly b = #; private c?: % }
enum @ { a = #, b, c = a }
const @ = #
declare const @: %
function @(a: %, ...b: %): % {}
namespace @ { export type @ = %; export import @ = @.@; export const @ = # }
import { @ as @ } from "./other"
import * as @ from "./tool"
export { @ as @ } from "./tool"
declare module "./other" { interface @ { ~ } }
declare global { interface @ { ~ } }"#;

const TYPES: &str = r#"string
number
any
unknown
never
null
undefined
void
boolean
object
symbol
{}
[]
1
"a"
"b-1"
T
U
K
I
@
@.@
Date
@<%>
@<%, %>
typeof @
typeof @.a
import("./other").@
(% | %)
(% & %)
(%)[]
readonly (%)[]
[%, (%)?]
[...%, %]
[%, ...%]
{ ~ }
{ ~; ~ }
(keyof (%))
(%)[%]
`${%}-${%}`
`${%}${%}`
(T extends (%) ? % : %)
((%) extends (%) ? % : %)
(infer I)
(infer K extends (%))
{ [K in keyof T]: % }
{ [K in keyof (%)]-?: % }
{ readonly [K in %]?: % }
{ [K in % as %]: % }
((a: %, b?: %) => %)
((...a: %) => %)
(new (a: %) => %)
(<G>() => G extends (%) ? 1 : 2)
Partial<%>
Pick<%, %>
Omit<%, %>
Record<%, %>
Exclude<%, %>
Parameters<%>
ReturnType<%>
Awaited<%>
Promise<%>
Capitalize<%>"#;

const VALUES: &str = "1\n\"a\"\ntrue\nnull\n@\n@.a\n(# + #)\n(# << #)\n(-#)\n`${#}`\n[#, ...#]\n({ a: #, ...# })\n\
    (# as const)\n(# as %)\n(# satisfies %)\n((a, b = #) => 1)\nSymbol()";
const MEMBERS: &str =
    "a: %\nb?: %\nreadonly c: %\n0: %\n[@]: %\n[key: string]: %\n[key: number]: %\na(x: %): %\n(x: %): %";
const NAMES: &str = "A\nB\nC\nD";

fn expand(production: &str, choices: &mut impl Iterator<Item = u8>, text: &mut String) {
    for character in production.chars() {
        let options = match character {
            '%' => TYPES,
            '#' => VALUES,
            '@' => NAMES,
            '~' => MEMBERS,
            '!' => DECLARATIONS,
            _ => {
                text.push(character);
                continue;
            }
        };
        let choice = usize::from(choices.next().unwrap_or(0)) % options.lines().count();
        expand(options.lines().nth(choice).unwrap_or_default(), choices, text);
    }
}

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let program = "export default (input: { it: % }) => 1;\n!;\n!;\n!;\n!;\n-- other --\nexport { A, B };\n!;\n!;";
    let mut text = String::new();
    expand(program, &mut choices.iter().copied().take(400), &mut text);
    common::check(&text);
});
