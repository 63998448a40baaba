//! The board: named cities, the routes between them, and the deck of tickets.

use std::ops::RangeInclusive;

use ahash::AHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::Control;
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::graph::{
    Arcs, BellmanFordKernel, BfsKernel, Distances, Outcome, Tree, Vertex, normalise_name,
};

/// The limit on a route's length and on a ticket's points. It keeps every total far from overflow.
pub(super) const LARGEST: u32 = 1_000_000;
const LONGEST_NAME: usize = 200;

/// An undirected graph of named cities that can be edited, with a deck of tickets.
///
/// Cities, routes and tickets are numbered in the order in which they were added. Removing one
/// renumbers those after it, as in a `Vec`. Names are matched without regard to case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Board {
    cities: Vec<String>,
    by_key: AHashMap<String, Vertex>,
    routes: Vec<Route>,
    pub(super) tickets: Vec<Ticket>,
    /// For each city, its routes in order.
    links: Vec<Vec<Link>>,
}

/// The connection between two cities. It has one or more tracks, and claiming one closes the
/// others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The cities at its ends.
    pub cities: [Vertex; 2],
    /// Its length, which is at least 1.
    pub length: u32,
    /// The colour of each track. Cards are unlimited, so it has no effect on play.
    pub colours: Vec<String>,
}

/// A goal to join two cities. A player gains its points for joining them, and otherwise loses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ticket {
    /// The cities to join.
    pub cities: [Vertex; 2],
    /// What it is worth.
    pub points: u32,
}

/// A route as seen from one end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Link {
    pub head: Vertex,
    pub length: u32,
    pub route: usize,
}

impl Route {
    /// The points for claiming it: 1, 2, 4, 7, 10 and 15 for the lengths 1 to 6, and 3 more for
    /// each further unit of length.
    pub fn points(&self) -> u32 {
        match self.length {
            length @ ..=6 => [0, 1, 2, 4, 7, 10, 15][length as usize],
            length => 15 + 3 * (length - 6),
        }
    }
}

impl Board {
    /// A board with nothing on it.
    pub fn new() -> Self {
        Self::default()
    }

    /// The names of the cities, by vertex.
    pub fn cities(&self) -> &[String] {
        &self.cities
    }

    /// The routes, by number.
    pub fn routes(&self) -> &[Route] {
        &self.routes
    }

    /// The tickets, by number.
    pub fn tickets(&self) -> &[Ticket] {
        &self.tickets
    }

    /// The city with this name. If there is none, the error suggests the nearest.
    pub fn city(&self, name: &str) -> Result<Vertex> {
        let wanted = key(name);
        self.by_key.get(&wanted).copied().ok_or_else(|| {
            let wanted = String::from_iter(wanted.chars().take(LONGEST_NAME));
            let similarity = |city: &String| strsim::jaro_winkler(&wanted, &key(city));
            let scored = self.cities.iter().map(|city| (similarity(city), city));
            let advice = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, nearest)) => format!("the nearest name is {}", quoted(nearest)),
                None => "the board is empty".to_owned(),
            };
            Error::invalid(format!("there is no city {}; {advice}", quoted(name)))
        })
    }

    /// The number of the route between two cities, if there is one.
    pub fn route_between(&self, a: Vertex, b: Vertex) -> Option<usize> {
        let (of_a, of_b) = (self.links.get(a as usize)?, self.links.get(b as usize)?);
        let (links, head) = if of_a.len() <= of_b.len() { (of_a, b) } else { (of_b, a) };
        links.iter().find(|link| link.head == head).map(|link| link.route)
    }

    /// Adds a city, unless it is there already, and returns its vertex.
    pub fn add_city(&mut self, name: &str) -> Result<Vertex> {
        let name = checked_name("city", name)?;
        Ok(*self.by_key.entry(key(&name)).or_insert_with(|| {
            self.cities.push(name);
            self.links.push(Vec::new());
            self.cities.len() as Vertex - 1
        }))
    }

    /// Removes a city with its routes and tickets.
    pub fn remove_city(&mut self, name: &str) -> Result<()> {
        let gone = self.city(name)?;
        let survives = |cities: &mut [Vertex]| {
            let is_elsewhere = !cities.contains(&gone);
            cities.iter_mut().for_each(|city| *city -= Vertex::from(*city > gone));
            is_elsewhere
        };
        self.cities.remove(gone as usize);
        self.by_key.retain(|_, city| survives(std::slice::from_mut(city)));
        self.routes.retain_mut(|route| survives(&mut route.cities));
        self.tickets.retain_mut(|ticket| survives(&mut ticket.cities));
        self.rebuild_links();
        Ok(())
    }

    /// Adds a route of one track, and returns its number. If the cities have a route already, this
    /// adds a track to that route, and fails unless `length` is the same.
    pub fn add_route(&mut self, from: &str, to: &str, length: u32, colour: &str) -> Result<usize> {
        let cities = self.ends("route", from, to)?;
        check_range("a route's length", length, 1..=LARGEST)?;
        let colour = checked_name("colour", colour)?;
        let number = self.route_between(cities[0], cities[1]).unwrap_or_else(|| {
            self.routes.push(Route { cities, length, colours: Vec::new() });
            self.link(self.routes.len() - 1);
            self.routes.len() - 1
        });
        let route = &mut self.routes[number];
        if route.length != length {
            return Err(Error::invalid(format!(
                "{} and {} have a route of length {} already, and a further track must be as long",
                quoted(from),
                quoted(to),
                route.length
            )));
        }
        route.colours.push(colour);
        Ok(number)
    }

    /// Removes the route between two cities, with all its tracks.
    pub fn remove_route(&mut self, from: &str, to: &str) -> Result<()> {
        let number = self.route_between(self.city(from)?, self.city(to)?).ok_or_else(|| {
            Error::invalid(format!("there is no route between {} and {}", quoted(from), quoted(to)))
        })?;
        self.routes.remove(number);
        self.rebuild_links();
        Ok(())
    }

    /// Adds a ticket to the deck, and returns its number.
    pub fn add_ticket(&mut self, from: &str, to: &str, points: u32) -> Result<usize> {
        let cities = self.ends("ticket", from, to)?;
        check_range("a ticket's points", points, 0..=LARGEST)?;
        self.tickets.push(Ticket { cities, points });
        Ok(self.tickets.len() - 1)
    }

    /// The paths with the fewest routes from the city `from` to all others.
    pub fn bfs_tree(&self, from: Vertex) -> Result<Tree> {
        let mut found = Distances::new();
        BfsKernel::Queue.build().search(self, &[from], &mut found)?;
        Tree::of(self, &found)
    }

    /// Whether routes lead from one city to another.
    pub fn is_connected(&self, from: Vertex, to: Vertex) -> Result<bool> {
        Ok(self.bfs_tree(from)?.contains(to))
    }

    /// The length of the shortest path from the city `from` to each city. This builds a
    /// Bellman-Ford kernel each time. For many searches, keep a kernel and pass it the board.
    pub fn distances(&self, from: Vertex) -> Result<Distances<i64>> {
        let (mut kernel, mut found) = (BellmanFordKernel::Tarjan.build(), Distances::new());
        let outcome = kernel.search(self, &[from], &mut found, &Control::new())?;
        debug_assert_eq!(outcome, Outcome::Settled, "every length is positive");
        Ok(found)
    }

    /// The length and the cities of a shortest path, with both ends, if there is one.
    pub fn shortest_path(&self, from: Vertex, to: Vertex) -> Result<Option<(i64, Vec<Vertex>)>> {
        let found = self.distances(from)?;
        Ok(found.distance(to).zip(found.path_to(self, to)?))
    }

    #[inline]
    pub(super) fn links(&self, city: Vertex) -> &[Link] {
        &self.links[city as usize]
    }

    fn ends(&self, what: &str, from: &str, to: &str) -> Result<[Vertex; 2]> {
        let cities = [self.city(from)?, self.city(to)?];
        if cities[0] == cities[1] {
            return Err(Error::invalid(format!("a {what} joins {} to itself", quoted(from))));
        }
        Ok(cities)
    }

    fn link(&mut self, route: usize) {
        let Route { cities: [a, b], length, .. } = self.routes[route];
        self.links[a as usize].push(Link { head: b, length, route });
        self.links[b as usize].push(Link { head: a, length, route });
    }

    fn rebuild_links(&mut self) {
        self.links = vec![Vec::new(); self.cities.len()];
        (0..self.routes.len()).for_each(|route| self.link(route));
    }
}

/// Each route is an arc in both directions, whose weight is the route's length.
impl Arcs for Board {
    fn vertex_count(&self) -> usize {
        self.cities.len()
    }

    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        self.links(tail).iter().map(|link| (link.head, link.length.into()))
    }
}

/// The form in which names are compared.
fn key(name: &str) -> String {
    normalise_name(String::from_iter(name.trim().nfkc()).to_lowercase())
}

/// Returns `name` in its normal form. Names are printed as they are, so control characters, which
/// could drive a terminal, are refused.
fn checked_name(what: &str, name: &str) -> Result<String> {
    let fault = match name.trim() {
        "" => return Err(Error::invalid(format!("a {what} has no name"))),
        name if name.contains(char::is_control) => "has a control character".to_owned(),
        name if name.chars().count() > LONGEST_NAME => format!("has over {LONGEST_NAME} letters"),
        name => return Ok(normalise_name(name.to_owned())),
    };
    Err(Error::invalid(format!("the {what} {} {fault}", quoted(name))))
}

fn check_range(what: &str, value: u32, range: RangeInclusive<u32>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::invalid(format!("{what} must be from {least} to {most}, not {value}")))
}
