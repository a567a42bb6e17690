//! The search for short mates, held to exact alpha-beta.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_players::{Eval, Loader, PlayerSpec, SearchRequest, SearchResult, built_in_game};
use vibria_rules::AnyHistory;

fn search(player: &str, history: &AnyHistory) -> SearchResult {
    let spec: PlayerSpec = player.parse().unwrap();
    let factory = Loader::of_files(None).player(built_in_game("chess").unwrap(), &spec).unwrap();
    factory.player(0).search(history, &SearchRequest::new(spec.limits))
}

fn plies_to_win(history: &AnyHistory, depth: u32) -> Option<u32> {
    match search(&format!("alphabeta,exact=on,hash=1,depth={depth}"), history).eval {
        Some(Eval::WinIn(plies)) if plies <= depth => Some(plies),
        _ => None,
    }
}

#[test]
fn a_net_finds_the_mates_in_two_of_random_chess_games_and_claims_no_false_one() {
    let game = built_in_game("chess").unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut found = 0;
    while found < 12 {
        let mut history = game.rules().start();
        while history.ending().is_none() && history.plies() < 120 {
            let shortest = plies_to_win(&history, 3);
            match game.mate_search(&history, &[], vibria_players::Goal::Cheap).resume(20_000, &|| false) {
                Some((_, plies)) if plies <= 3 => assert_eq!(Some(plies), shortest, "{history}"),
                _ => assert_eq!(shortest, None, "{history}"),
            }
            if shortest == Some(3) {
                let result = search("net,nodes=5000", &history);
                assert!(matches!(result.eval, Some(Eval::WinIn(_))), "{history}");
                found += 1;
                break;
            }
            history = history.after(*history.legal_moves().choose(&mut random).unwrap());
        }
    }
}
