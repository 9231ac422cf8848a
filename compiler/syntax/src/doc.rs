//! Doc comments: which comment documents a piece of syntax, and what it says.
//!
//! Both type engines come here, because swc and TypeScript disagree about comments that share a line with code.

use crate::Name;
use crate::sketch::comment_length;

#[derive(Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Doc {
    /// The text before the first tag and that of `@description`, with `\n` between lines.
    pub text: Box<str>,
    pub tags: Box<[Tag]>,
}

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Tag {
    /// Without the `@`.
    pub name: Name,
    pub text: Box<str>,
}

impl Doc {
    /// The comment that documents a node, from `gap`: the last character of the token before the node, if there is
    /// one, and everything from there up to the node. Separators such as `,` may stand among the comments.
    ///
    /// The last `/** */` wins. One that ends the line of the code before it is a remark on that code, and is ignored.
    pub fn in_gap(gap: &str) -> Option<Doc> {
        let mut rest = gap;
        let mut follows_code = false;
        let mut above = None;
        let mut beside = None;
        while let Some(&byte) = rest.as_bytes().first() {
            if byte == b' ' {
                rest = &rest[1..];
            } else if let Some(after) = rest.strip_prefix("/*") {
                let (body, after) = after.split_at(comment_length(&rest.as_bytes()[1..])? - 1);
                let body = &body[..body.len() - 2];
                if let Some(body) = body.strip_prefix('*') {
                    *(if follows_code { &mut beside } else { &mut above }) = Some(body);
                }
                rest = after;
            } else if rest.starts_with("//") || rest.starts_with("#!") {
                rest = &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..];
            } else {
                let character = rest.chars().next()?;
                if matches!(byte, b'\n' | b'\r') {
                    (follows_code, beside) = (false, None);
                } else if !character.is_whitespace() && character != '\u{feff}' {
                    (follows_code, above, beside) = (!matches!(byte, b'{' | b'(' | b'[' | b'<'), None, None);
                }
                rest = &rest[character.len_utf8()..];
            }
        }
        beside.or(above).map(Doc::parse)
    }

    /// Like [`Self::in_gap`], for a member of a union, whose comment may stand on either side of its `|`.
    pub(crate) fn before_member(gap: &str) -> Option<Doc> {
        gap.bytes().find(|&byte| byte == b'*')?;
        Doc::in_gap(gap.trim_end().strip_suffix('|').unwrap_or(gap))
    }

    /// Reads the text between `/**` and `*/`.
    fn parse(body: &str) -> Doc {
        let body = body.trim_end_matches('*');
        if memchr::memchr3(b'\n', b'\r', b'@', body.as_bytes()).is_none() {
            return Doc { text: body.trim().into(), tags: Box::default() };
        }
        let mut sections = vec![String::new()];
        let mut in_fence = false;
        for (number, line) in body.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            let line = line.trim();
            let line = if number > 0 { line.strip_prefix('*').unwrap_or(line) } else { line };
            let mut line = line.strip_prefix(' ').unwrap_or(line);
            in_fence ^= line.trim_start().starts_with("```");
            let mut from = 0;
            while !in_fence && let Some(at) = next_tag(line, from) {
                sections.last_mut().into_iter().for_each(|section| section.push_str(&line[..at]));
                sections.push(String::new());
                (line, from) = (&line[at + 1..], 1);
            }
            sections.last_mut().into_iter().for_each(|section| section.extend([line, "\n"]));
        }
        let tags = sections[1..].iter().map(|section| {
            let end = section.find(|c: char| !c.is_alphanumeric() && c != '-').unwrap_or(section.len());
            Tag { name: section[..end].into(), text: section[end..].trim().into() }
        });
        let (descriptions, tags): (Vec<Tag>, Vec<Tag>) = tags.partition(|tag| tag.name == "description");
        let texts = [sections[0].trim()].into_iter().chain(descriptions.iter().map(|tag| &*tag.text));
        let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
        Doc { text: texts.join("\n").into(), tags: tags.into() }
    }

    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|tag| tag.name == name).map(|tag| &*tag.text)
    }
}

/// Tags that may follow prose on one line. Any other `@word` there is prose, such as a handle or a package name.
const INLINE_TAGS: &str = "integer minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength \
    pattern minItems maxItems uniqueItems format default defaultValue deprecated description example param returns \
    return throws see since remarks internal minProperties maxProperties";

/// Misspelt bounds, which are told from a handle by the number after them.
const INLINE_NEAR_MISSES: &str = "min max length minlength maxlength minitems maxitems minValue maxValue";

/// The offset of the next `@` that opens a tag.
fn next_tag(line: &str, from: usize) -> Option<usize> {
    line.match_indices('@').map(|(at, _)| at).filter(|&at| at >= from).find(|&at| {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let word = after.split(char::is_whitespace).next().unwrap_or_default();
        if before.trim().is_empty() {
            return word.starts_with(|c: char| c.is_ascii_alphabetic()) && !word.contains('/');
        }
        let is_among = |tags: &str| tags.split_whitespace().any(|tag| tag == word);
        let has_number = || after.split_whitespace().nth(1).is_some_and(|next| next.parse::<f64>().is_ok());
        let is_tag = is_among(INLINE_TAGS) || is_among(INLINE_NEAR_MISSES) && has_number();
        is_tag && before.ends_with(char::is_whitespace) && before.matches('`').count() % 2 == 0
    })
}

#[cfg(test)]
mod tests {
    use super::Doc;

    fn text(gap: &str) -> Option<String> {
        Doc::in_gap(gap).map(|doc| doc.text.into())
    }

    #[test]
    fn the_nearest_doc_comment_wins() {
        assert_eq!(text("/** a */\n/** b */\n// c\n").as_deref(), Some("b"));
        assert_eq!(text(";\n/* plain */ /**/ // /** not this */\n"), None);
    }

    #[test]
    fn a_comment_that_ends_a_line_of_code_documents_nothing_below() {
        assert_eq!(text("g /** of the field before */\n  "), None);
        assert_eq!(text("g; /** beside */ ").as_deref(), Some("beside"));
        assert_eq!(text("{ /** first */\n  ").as_deref(), Some("first"));
    }

    #[test]
    fn a_description_tag_adds_to_the_text() {
        assert_eq!(text("/** @description Only. */").as_deref(), Some("Only."));
        assert_eq!(text("/**\n * Title\n * @description More.\n * @example 1\n */").as_deref(), Some("Title\nMore."));
    }

    #[test]
    fn line_endings_do_not_matter() {
        assert_eq!(text("/**\r\n * One.\r\n *\r\n *   Two.\r\n */").as_deref(), Some("One.\n\n  Two."));
    }

    #[test]
    fn tags_are_cut_but_other_at_signs_stay() {
        let doc = Doc::in_gap("/** Mail a@b.c or @team, see `x @default`. @minimum 1 @integer\n * @x y */").unwrap();
        assert_eq!(&*doc.text, "Mail a@b.c or @team, see `x @default`.");
        assert_eq!((doc.tag("minimum"), doc.tag("integer"), doc.tag("x")), (Some("1"), Some(""), Some("y")));
        assert_eq!(text("/**\n * ```\n * @sealed\n * ```\n */").as_deref(), Some("```\n@sealed\n```"));
    }
}
